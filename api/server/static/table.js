// The lobby and the table. A seat's token stays in this browser, and never goes into the address.
import * as draw from "./draw.js";

const POLL_MS = 400;
const KINDS = { person: "A person", equilibrium: "A bot: its best play", honest: "A bot: never bluffs", random: "A bot: random" };
const $ = (id) => document.getElementById(id);
const address = new URLSearchParams(location.hash.slice(1));
let table = address.get("table");
let shown = null;

const token = () => localStorage.getItem(`seat ${table}`);

async function call(path, body) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token()}` };
  const reply = await fetch(`api/${path}`, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
  const data = await reply.json();
  if (!reply.ok) throw Object.assign(new Error(data.detail), { status: reply.status });
  return data;
}

function complain(error) {
  $("error").hidden = !error;
  $("error").textContent = error?.status ? error.message : "The server does not answer. Trying again.";
}

async function lobby() {
  const invite = address.get("invite");
  const games = invite ? [] : await call("games");
  $("choices").hidden = Boolean(invite);
  if (invite) $("welcome").textContent = "You are invited to a table";
  $("game").replaceChildren(...games.map((game) => new Option(game.title, game.id)));
  $("game").onchange = () => $("kinds").replaceChildren(
    ...Array.from({ length: games[$("game").selectedIndex]?.players ?? 0 }, (_, seat) => {
      const options = Object.entries(KINDS).map(([kind, words]) => new Option(words, kind));
      options[seat ? 1 : 0].selected = true;
      return draw.make("label", {}, `Seat ${seat}`, draw.make("select", {}, ...options));
    }));
  $("game").onchange();
  $("lobby").onsubmit = (event) => {
    event.preventDefault();
    const name = $("name").value;
    const seats = [...$("kinds").querySelectorAll("select")].map((choice) => choice.value);
    $("sit").disabled = true;
    (invite ? call(`tables/${table}/seats`, { invite, name }) : call("tables", { game: $("game").value, seats, name }))
      .then(sitDown, complain).finally(() => { $("sit").disabled = false; });
  };
  $("lobby").hidden = false;
}

function sitDown(seat) {
  table = seat.table;
  localStorage.setItem(`seat ${table}`, seat.token);
  history.replaceState(null, "", `#table=${table}`);
  $("lobby").hidden = true;
  watch();
}

async function watch() {
  try {
    show(await call(`tables/${table}`));
    if (shown.payoffs) return;
  } catch (error) {
    complain(error);
    if (error.status) return;
  }
  setTimeout(watch, POLL_MS);
}

function play(action) {
  for (const button of $("table").querySelectorAll("button")) button.disabled = true;
  call(`tables/${table}/moves`, { action, turn: shown.turn }).then(show, (error) => {
    shown = { turn: shown.turn };
    complain(error);
  });
}

function asking(what, words, drawn) {
  const onclick = async () => {
    const { turn } = shown;
    $("advice").replaceChildren("Thinking. The first question about a game takes longest.");
    const parts = await call(`tables/${table}/${what}`).then(drawn, (error) => [error.message]);
    if (shown.turn !== turn) return;
    $("advice").replaceChildren(...parts);
    $("advice").scrollIntoView({ block: "nearest" });
  };
  return draw.make("button", { id: what, onclick }, words);
}

function status(view) {
  if (view.fault) return view.fault;
  if (view.free_seats) return `Waiting for ${view.free_seats} more to sit down.`;
  if (view.payoffs) {
    const own = view.payoffs[view.seat];
    return `${own > 0 ? "You win" : own < 0 ? "You lose" : "It is level"}: ${draw.signed(own)}.`;
  }
  if (view.actions.length) return `Your turn. ${view.prompt}`;
  return view.solving ? "The bots are learning this game. That happens once." : `Waiting for ${view.names[view.acting]}.`;
}

function show(view) {
  complain(null);
  if (view.turn < shown?.turn || JSON.stringify(view) === JSON.stringify(shown)) return;
  if (view.turn !== shown?.turn) $("advice").replaceChildren();
  shown = view;
  const legal = view.actions.map((entry) => entry.action);
  const own = view.seats[view.seat].cards;
  const playable = (card) => legal.includes(card.action);
  const rivals = view.seats.map((_, step) => (view.seat + step) % view.seats.length).slice(1);
  const plain = (cards) => cards.map((card) => draw.card(card));
  $("title").textContent = view.title;
  $("invite").hidden = !view.invite;
  $("link").value = `${location.href.split("#")[0]}#table=${table}&invite=${view.invite}`;
  $("rivals").replaceChildren(...rivals.map((at) => draw.seat(view, at, plain(view.seats[at].cards))));
  $("stage").textContent = view.stage || view.history;
  $("centre").replaceChildren(...plain(view.centre));
  $("latest").textContent = view.log.slice(-4).join(" ");
  $("own").replaceChildren(draw.seat(view, view.seat,
    own.map((card) => draw.card(card, playable(card) ? () => play(card.action) : null))));
  $("status").textContent = status(view);
  $("actions").replaceChildren(
    ...view.actions.filter((entry) => !own.some((card) => card.action === entry.action)).map((entry) =>
      draw.make("button", { className: "move", onclick: () => play(entry.action) }, entry.label)),
    view.actions.length ? asking("hint", "Hint", draw.hint) : "",
    view.payoffs ? asking("review", "Review my game", draw.review) : "");
  $("log").replaceChildren(...view.log.toReversed().map((line) => draw.make("li", {}, line)));
  $("table").hidden = false;
}

addEventListener("hashchange", () => location.reload());
$("link").onfocus = () => $("link").select();
if (table && token()) watch();
else lobby().catch(complain);
