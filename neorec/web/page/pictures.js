// The page's pieces. Text from the graph only ever becomes a text node.

const SVG = "http://www.w3.org/2000/svg";
const CITED_PER_PART = 3;
const PARTS = 7;

/** An element such as `el("p.quiet", "text", child)`. Children that are not there are skipped. */
export function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

function svgElement(tag, attributes) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** Sets CSS variables on an element, and returns it. */
function withVariables(element, properties) {
  for (const [name, value] of Object.entries(properties)) {
    element.style.setProperty(`--${name}`, value);
  }
  return element;
}

const hashOf = (text) => [...text].reduce((hash, c) => (hash * 37 + c.codePointAt(0)) % 997, 11) / 997;

/** A film has the colours of its genres, so that a taste shows at a glance. */
function coloured(element, film) {
  const names = film.genres.length ? film.genres : [film.title];
  // Dark yellows and greens look muddy, so the hues go round the other way.
  return withVariables(element, { from: 165 + 265 * hashOf(names.at(-1)), to: 225 + 150 * hashOf(names[0]) });
}

const name = (film) => film.title.replace(/(.)\s*\(\d{4}\)$/, "$1");
const facts = (film) => [film.year, ...film.genres.slice(0, 3)].filter(Boolean).join(" · ");

export function number(value) {
  const digits = Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 };
  return value.toLocaleString("en", digits).replace("-", "−");
}

function poster(film) {
  const words = name(film).replace(/^(the|an?) |, (the|an?)\b.*/i, "").match(/[\p{L}\p{N}']+/gu);
  const capitalised = words?.filter((word) => !/^\p{Ll}/u.test(word));
  const initials = (capitalised?.length ? capitalised : (words ?? [])).slice(0, 2).map((word) => [...word][0]);
  const tile = coloured(el("span.poster", initials.join("")), film);
  tile.ariaHidden = "true";
  return tile;
}

/** A film's poster, name and facts, and then any `more`. */
export function label(film, ...more) {
  const text = el("span.text", el("span.name", name(film)), el("span.facts", facts(film)), more);
  text.title = film.title;
  return [poster(film), text];
}

export function button(classes, onClick, ...children) {
  const made = el(`button.${classes}`, ...children);
  made.type = "button";
  made.addEventListener("click", onClick);
  return made;
}

/** The films behind a recommendation, each at the end of a line. The strongest has the thickest. */
export function reasons(films) {
  const lines = svgElement("svg", { viewBox: "0 0 44 57", "aria-hidden": "true" });
  films.forEach((film, i) => {
    const y = 28.5 + 19 * (i - (films.length - 1) / 2);
    const line = svgElement("path", { d: `M4 28.5C24 28.5 18 ${y} 39 ${y}`, "stroke-width": 4 - 1.3 * i });
    lines.append(coloured(line, film), coloured(svgElement("circle", { cx: 39, cy: y, r: 4.5 }), film));
  });
  if (films.length) lines.append(svgElement("circle", { class: "hub", cx: 4, cy: 28.5, r: 3.5 }));
  const names = films.map((film) => el("span", name(film)));
  return el("span.reasons", films.length && [el("span.unseen", "because of"), lines], el("span.cited", names));
}

function bar(text, amount, low, high, ...more) {
  const span = high - low || 1;
  const place = { start: (Math.min(amount, 0) - low) / span, size: Math.abs(amount) / span };
  const fill = withVariables(el(amount < 0 ? "span.fill.against" : "span.fill"), place);
  const amountText = el("span.amount", (amount > 0 ? "+" : "") + number(amount));
  return el("li.bar", el("span.what", text), amountText, el("span.track", fill), more);
}

const total = (rows) => rows.reduce((sum, row) => sum + row.contribution, 0);

/** An explanation as bars: by part if the model has several, and else by film. */
export function explanation(rows) {
  const shares = rows.filter((row) => row.kind !== "evidence" && row.kind !== "constant");
  const shown = shares.length ? shares : rows.filter((row) => row.kind === "evidence");
  const byPart = new Set(shown.map((row) => row.part)).size > 1;
  const groups = [...Map.groupBy(shown, (row) => (byPart ? row.part : (row.title ?? row.kind)))]
    .map(([text, own]) => ({ text, amount: total(own) }))
    .sort((a, b) => Math.abs(b.amount) - Math.abs(a.amount));
  const rest = groups.splice(PARTS);
  groups.sort((a, b) => b.amount - a.amount);
  if (rest.length && shares.length) {
    groups.push({ text: `${rest.length} more`, amount: rest.reduce((sum, x) => sum + x.amount, 0) });
  }
  const amounts = [0, ...groups.map((group) => group.amount)];
  const bars = groups.map(({ text, amount }) => {
    const cited = rows.filter((row) => byPart && amount > 0 && row.part === text && row.movie && row.contribution > 0);
    const names = cited.slice(0, CITED_PER_PART).map(name).join(" · ");
    return bar(text, amount, Math.min(...amounts), Math.max(...amounts), names && el("span.facts", names));
  });
  const base = total(rows.filter((row) => row.kind === "constant"));
  const sum = el("p.sum", base ? `Score, with a baseline of ${number(base)}` : "Score", el("b", number(rows[0].score)));
  return [el("ul.bars", bars), sum, !shares.length && el("p.quiet", "The bars are evidence, and no part of the score.")];
}

/** A run's quality beside popularity's. Runs may hold out different events, so each has its own scale. */
export function quality({ quality, popular, metric }) {
  if (quality == null || popular == null) return el("p.quiet.quality", "Its quality was not measured.");
  const most = Math.max(quality, popular) || 1;
  const row = (text, value, kind) =>
    el("li", el("span", text), el("span.track", withVariables(el(kind), { start: 0, size: value / most })), value.toFixed(3));
  return el("ul.quality", row(metric, quality, "span.fill"), row("popular", popular, "span.fill.plain"));
}
