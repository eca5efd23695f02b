// Steps through the lines that the page holds. All text is set as text, never as markup.
const { nodes, decisions } = JSON.parse(document.getElementById("lines").textContent);
const path = [{ label: "Start", node: 0 }];

function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

function button(text, act) {
  return Object.assign(make("button", text), { disabled: !act, onclick: act });
}

function go(label, node) {
  if (node === undefined) return null;
  return () => { path.push({ label, node }); show(); };
}

const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.01 ? 1 : 0)}%`;

function dealing(node) {
  const outcomes = Object.entries(node.dealt);
  const some = outcomes.length < node.of ? ` The page has ${outcomes.length} of the ${node.of} outcomes.` : "";
  const buttons = outcomes.map(([at, [name, chance]]) =>
    button(`${name} (${percent(chance)})`, go(`dealt ${name}`, node.next[at])));
  return [make("p", `Chance decides what comes next.${some}`), ...buttons];
}

function deciding(node) {
  const { seat, seen, note, actions } = decisions[node.asked];
  const rows = actions.map(([name, share, cost, bluff], at) => make("tr",
    make("td", button(name, go(`seat ${seat}: ${name}`, node.next[at]))),
    make("td", Object.assign(make("meter"), { value: share }), percent(share)),
    make("td", cost < 1e-9 ? "0" : String(cost)),
    Object.assign(make("td", bluff ? "bluff" : ""), { className: "bluff" })));
  const head = make("tr", ...["Move", "How often", "Cost", ""].map((name) => make("th", name)));
  const known = make("p", `It has seen: ${seen || "nothing"}. ${note ?? ""}`);
  known.className = "muted";
  return [make("p", make("b", `Seat ${seat} is to move.`)), known, make("table", head, ...rows)];
}

function show() {
  const node = nodes[path.at(-1).node];
  const back = (step, at) => button(step.label, () => { path.length = at + 1; show(); });
  document.getElementById("path").replaceChildren(...path.map(back));
  const paid = node.paid?.map((won, seat) => `seat ${seat} gets ${Number(won.toPrecision(4))}`);
  const parts = paid ? [make("p", `The game is over: ${paid.join(", ")}.`)] : node.dealt ? dealing(node) : deciding(node);
  document.getElementById("step").replaceChildren(...parts);
}

show();
