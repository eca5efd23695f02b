// Plays one battle of Bidding War, many times, from an exported strategy and nothing else.
//
//   bluffsolve export bidding_war -p battles=1 --out battle.json
//   node examples/battle_bot.mjs battle.json 1000000
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";

// The file has one decision a line, so a large one need not be held as one string.
const tables = [new Map(), new Map()];
let facts, seat = 0;
for await (const line of createInterface({ input: createReadStream(process.argv[2]) })) {
  const cut = line.indexOf('": {');
  if (!facts) facts = JSON.parse(`${line}}]}`);
  else if (line[0] === "}") seat += 1;
  else tables[seat].set(line.slice(1, cut), line.slice(cut + 3).replace(/,$/, ""));
}
const { deck, draws, battles, payoff, stake } = facts.params;
if (facts.keys !== "battle" || battles !== 1) throw new Error("Export one two-player battle.");

let seed = Number(process.argv[4] ?? 1);
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const sum = (cards) => cards.reduce((a, b) => a + b);
const pair = (cards) => [...cards].sort((a, b) => a - b).join("+");

function act(seat, key) {
  let roll = random(), last;
  for (const [action, chance] of Object.entries(JSON.parse(tables[seat].get(key)))) {
    last = action;
    if ((roll -= chance) < 0) break;
  }
  return last === "call" ? last : Number(last);
}

// A table has one entry for a run of the opponent's bids, under the lowest of them.
function heard(seat, key, bid) {
  while (!tables[seat].has(`${key} bid:${bid}`)) bid -= 1;
  return `${key} bid:${bid}`;
}

// Returns the winning seat, and how many cards it takes from the other.
function battle() {
  const left = [...deck];
  const place = () => Math.floor(random() * left.length);
  const next = () => (draws === "deck" ? left.splice(place(), 1)[0] : left[place()]);
  const cards = [next(), next()];
  const first = act(0, `card:${cards[0]}`);
  const misses = [first, act(1, `card:${cards[1]} guess:${first}`)].map((g) => Math.abs(g - sum(cards)));
  if (misses[0] !== misses[1]) return [Number(misses[1] < misses[0]), misses.includes(0) ? 2 : 1];

  const hands = [[next(), next()], [next(), next()]];
  const keys = hands.map((hand) => `${draws === "deck" ? `shown:${pair(cards)} ` : ""}war:${pair(hand)}`);
  for (let seat = 0, last; ; seat = 1 - seat) {
    const move = act(seat, keys[seat]);
    if (move === "call") return [sum(hands.flat()) < last ? seat : 1 - seat, 3];
    keys[seat] += ` bid:${(last = move)}`;
    keys[1 - seat] = heard(1 - seat, keys[1 - seat], move);
  }
}

const games = Number(process.argv[3] ?? 100000);
let total = 0, squares = 0;
for (let game = 0; game < games; game++) {
  const [winner, taken] = battle();
  const won = (winner ? -stake : stake) * (payoff === "cards" ? 2 * taken : 1);
  total += won;
  squares += won * won;
}
const mean = total / games, margin = 1.96 * Math.sqrt((squares / games - mean * mean) / games);
console.log(JSON.stringify({ games, mean, margin, bounds: facts.bounds }));
