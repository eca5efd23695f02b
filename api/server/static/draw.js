// Turns what the server sends into elements. All text is set as text, never as markup.

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const signed = (value) => (value > 0 ? "+" : "") + Number(value.toPrecision(3));
const percent = (share) => `${Math.round(100 * share)}%`;
const table = (head, rows) => make("table", {}, ...[head, ...rows].map((cells, at) =>
  make("tr", {}, ...cells.map((cell) => make(at ? "td" : "th", {}, String(cell))))));

export function card({ face, mark, yours }, onclick) {
  const kinds = { down: face === null, suited: /[♠♣♥♦]/.test(mark), red: /[♥♦]/.test(mark), word: face?.length > 3, yours };
  const className = ["card", ...Object.keys(kinds).filter((kind) => kinds[kind])].join(" ");
  const title = yours ? "Your card, face-down to the others" : face === null ? "Face-down" : "";
  return make(onclick ? "button" : "div", { className, onclick, title },
    make("b", {}, face ?? ""), make("span", {}, mark));
}

export function seat(view, at, cards) {
  const facts = Object.entries(view.seats[at].facts).map(([name, value]) =>
    make("span", { className: "fact" }, value ? `${name}: ${value}` : name));
  return make("div", { className: `seat${view.acting === at ? " acting" : ""}` },
    make("b", {}, view.names[at] + (at === view.seat ? " (you)" : "")),
    make("div", { className: "cards" }, ...cards), make("div", {}, ...facts));
}

export function hint(advice) {
  const ranked = advice.actions.toSorted((a, b) => b.probability - a.probability || a.ev_loss - b.ev_loss);
  const rows = ranked.slice(0, 6).map((entry) =>
    [entry.label + (entry.bluff ? " (a bluff)" : ""), percent(entry.probability), entry.ev_loss.toFixed(2)]);
  const quality = `This advice is ${advice.quality}, with an error of ${advice.error.toPrecision(2)}.`;
  return [table(["Move", "How often", "Cost"], rows), make("small", {}, `${quality} ${advice.note ?? ""}`)];
}

export function review({ moves, ev_loss: lost, decisions }) {
  const costly = decisions.filter((entry) => entry.ev_loss > Math.max(entry.ev_loss_margin, 0.005));
  const rows = costly.map((entry) => [entry.line, entry.action, entry.best, entry.ev_loss.toFixed(2)]);
  const qualities = [...new Set(decisions.map((entry) => entry.quality))].join(" or ");
  return [
    make("p", {}, `Your ${moves} move${moves === 1 ? "" : "s"} gave away ${lost.toFixed(2)} against the best.`),
    rows.length ? table(["Your move no.", "You played", "Best", "Cost"], rows) : "",
    make("small", {}, qualities && `The advice behind this is ${qualities}.`),
  ];
}
