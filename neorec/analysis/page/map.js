"use strict";

const byId = (id) => document.getElementById(id);
const { caption, movies, genres, clusters, references, viewer } = JSON.parse(byId("content").text);
const canvas = byId("map");
const pen = canvas.getContext("2d");

const INK = "#1c2430";
const FAINT = "#6f7987";
const GREY = "#aab2bd";
const PALETTE = [
  "#4c78a8", "#f2a516", "#d62f39", "#3d9c46", "#8e5bc4", "#17b5c4", "#ee7fbf", "#8c564b",
  "#a9b821", "#1f2f80", "#ff7043", "#0b6e5f", "#9c1664", "#8fc7f2", "#c9a97c", "#7fdba0",
  "#555555", "#cbb0ee", "#6b6b10", "#f5d94e",
];
const MARGIN = 50;
const MOST_LABELS = 45;
const MOST_MATCHES = 8;

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const hue = (index) => PALETTE[index] ?? `hsl(${(index * 137.5) % 360} 55% 50%)`;

const watched = new Set(viewer?.history);
const ranks = new Map(viewer?.recommended.map((id, index) => [id, index + 1]));
const largest = Math.min(16, 4 + 170 / Math.sqrt(movies.length));
for (const movie of movies) {
  movie.key = plain(movie.title);
  movie.radius = largest * (0.17 + 0.83 * Math.sqrt(movie.ratings / (movies[0].ratings || 1)));
  movie.watched = watched.has(movie.id);
  movie.rank = ranks.get(movie.id);
}
const recommended = movies.filter((movie) => movie.rank).sort((a, b) => a.rank - b.rank);

// What the reader has chosen, and which part of the map is in view.
const state = { groups: [], group: null, matches: null, focus: null, x: 0, y: 0, scale: 1, whole: 1 };
const highlighting = () => viewer && byId("highlight").checked;

// Drawing

function stressed(movie) {
  if (state.matches) return state.matches.has(movie);
  if (state.group) return state.group.has(movie);
  return !highlighting() || movie.watched || Boolean(movie.rank);
}

function disc(movie, radius, fill, outline) {
  pen.beginPath();
  pen.arc(movie.left, movie.top, radius, 0, 2 * Math.PI);
  if (fill) { pen.fillStyle = fill; pen.fill(); }
  if (outline) { pen.strokeStyle = outline; pen.lineWidth = 1.2; pen.stroke(); }
}

function write(text, x, y, font, colour = INK, halo = "#fff") {
  Object.assign(pen, { font: `${font} system-ui, sans-serif`, strokeStyle: halo, lineWidth: 3, fillStyle: colour });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

function draw() {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  for (const movie of movies) {
    movie.left = width / 2 + (movie.x - state.x) * state.scale;
    movie.top = height / 2 - (movie.y - state.y) * state.scale;
  }
  const visible = movies.filter(({ left, top }) => left > 0 && left < width && top > 0 && top < height);
  const front = visible.filter(stressed);
  pen.globalAlpha = highlighting() && !state.group && !state.matches ? 0.3 : 0.12;
  for (const movie of visible) if (!stressed(movie)) disc(movie, movie.radius, movie.colour);
  pen.globalAlpha = 0.85;
  for (const movie of front) {
    const ring = highlighting() && movie.watched ? INK : null;
    disc(movie, movie.radius, state.group?.colour ?? movie.colour, ring);
  }
  pen.globalAlpha = 1;
  const badges = highlighting() ? recommended : [];
  const backdrop = state.group || state.matches ? [] : visible.filter((movie) => !stressed(movie));
  drawTitles([...front, ...backdrop], badges, width);
  for (const movie of badges.toReversed()) {
    disc(movie, 9, INK, "#fff");
    write(movie.rank, movie.left, movie.top, "bold 11px", "#fff", INK);
  }
  drawReferences(width, height);
  if (state.focus) disc(state.focus, state.focus.radius + 5, null, INK);
  showTooltip();
}

// The best-known movies are named first, wherever a title covers no other.
function drawTitles(candidates, badges, width) {
  const taken = badges.map(({ left, top }) => ({ x: left, y: top, half: 9 }));
  pen.font = "11px system-ui, sans-serif";
  for (const movie of candidates.slice(0, 1500)) {
    if (taken.length >= MOST_LABELS + badges.length) break;
    const name = movie.title.replace(/\s+\(.*$/, "").replace(/^(.*), (The|An?)$/, "$2 $1");
    const text = name.length > 28 ? `${name.slice(0, 26)}…` : name;
    const half = pen.measureText(text).width / 2;
    const x = Math.min(Math.max(movie.left, half), width - half);
    const y = movie.top - movie.radius - 7;
    if (taken.some((box) => Math.abs(box.x - x) < box.half + half + 14 && Math.abs(box.y - y) < 30)) continue;
    taken.push({ x, y, half });
    write(text, x, y, "11px", stressed(movie) ? INK : FAINT);
  }
}

function drawReferences(width, height) {
  for (const { name, x, y } of references) {
    const text = `toward ${name}`;
    pen.font = "bold 14px system-ui, sans-serif";
    const reach = (width - pen.measureText(text).width) / 2 - 12;
    write(text, width / 2 + x * reach, height / 2 - y * (height / 2 - 24), "bold 14px");
  }
}

// Text reaches the page only through `append`, which never reads it as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function showTooltip() {
  const tooltip = byId("tooltip");
  const movie = state.focus;
  tooltip.hidden = !movie;
  if (!movie) return;
  const lines = [
    movie.genres.map((genre) => genres[genre]).join(", "),
    [count(movie.ratings, "rating"), `id ${movie.id}`, movie.cluster && `cluster ${movie.cluster}`].filter(Boolean).join(" · "),
    movie.watched && `Rated by user ${viewer.id}`,
    movie.rank && `Recommendation ${movie.rank} for user ${viewer.id}`,
  ];
  tooltip.replaceChildren(element("b", {}, movie.title), ...lines.filter(Boolean).map((line) => element("small", {}, line)));
  tooltip.style.left = `${Math.max(0, Math.min(movie.left + 14, canvas.clientWidth - tooltip.offsetWidth))}px`;
  tooltip.style.top = `${Math.min(movie.top + 14, canvas.clientHeight - tooltip.offsetHeight)}px`;
}

// The side panel

function genreGroups() {
  const coloured = genres.map(() => 0);
  for (const movie of movies) if (movie.genres.length) coloured[movie.genres[0]] += 1;
  // The most distinct colours go to the genres that cover most of the map.
  const order = [...genres.keys()].sort((a, b) => coloured[b] - coloured[a]);
  return genres.map((name, genre) => ({
    name, colour: hue(order.indexOf(genre)), has: (movie) => movie.genres.includes(genre),
  }));
}

function clusterGroups() {
  return clusters.map((cluster, index) => ({
    name: `${index + 1}. ${cluster.genres.join(", ")}`,
    detail: cluster.typical.slice(0, 2).join("; "),
    colour: hue(index),
    has: (movie) => movie.cluster === index + 1,
  }));
}

function recolour() {
  const scheme = byId("colour").value;
  const groups = scheme === "genre" ? genreGroups() : clusterGroups();
  for (const movie of movies) {
    movie.colour = groups[scheme === "genre" ? movie.genres[0] : movie.cluster - 1]?.colour ?? GREY;
  }
  Object.assign(state, { groups, group: null });
  byId("legend").className = `list ${scheme}`;
  byId("legend").replaceChildren(...groups.map(legendEntry));
}

function legendEntry(group) {
  const onclick = () => {
    state.group = state.group === group ? null : group;
    [...byId("legend").children].forEach((entry, index) => {
      entry.ariaPressed = state.groups[index] === state.group;
    });
    draw();
  };
  const swatch = element("span", { className: "swatch", style: `background: ${group.colour}` });
  return element("button", { onclick, ariaPressed: false }, swatch, group.name, element("small", {}, group.detail ?? ""));
}

function movieButton(movie, prefix = "") {
  const onclick = () => {
    Object.assign(state, { focus: movie, x: movie.x, y: movie.y, scale: Math.max(state.scale, 4 * state.whole) });
    byId("search").value = "";
    search();
  };
  return element("button", { onclick }, prefix + movie.title);
}

function search() {
  const words = plain(byId("search").value).split(/\s+/).filter(Boolean);
  const found = words.length ? movies.filter((movie) => words.every((word) => movie.key.includes(word))) : [];
  state.matches = words.length ? new Set(found) : null;
  const total = words.length ? [element("small", {}, `${count(found.length, "movie")} found`)] : [];
  byId("matches").replaceChildren(...total, ...found.slice(0, MOST_MATCHES).map((movie) => movieButton(movie)));
  draw();
}

// Moving about

function showAll() {
  const range = (axis) => movies.reduce(
    ([low, high], movie) => [Math.min(low, movie[axis]), Math.max(high, movie[axis])], [Infinity, -Infinity]);
  const [[left, right], [bottom, top]] = [range("x"), range("y")];
  const fit = (pixels, extent) => Math.max(pixels - 2 * MARGIN, MARGIN) / (extent || 1);
  const whole = Math.min(fit(canvas.clientWidth, right - left), fit(canvas.clientHeight, top - bottom));
  Object.assign(state, { x: (left + right) / 2, y: (bottom + top) / 2, scale: whole, whole, focus: null });
  draw();
}

function movieAt(x, y) {
  let closest = null;
  let least = Infinity;
  for (const movie of movies) {
    const distance = Math.hypot(movie.left - x, movie.top - y);
    if (distance < movie.radius + 5 && distance < least) [closest, least] = [movie, distance];
  }
  return closest;
}

function point(event) {
  const focus = movieAt(event.offsetX, event.offsetY);
  if (focus === state.focus) return;
  state.focus = focus;
  draw();
}

canvas.onpointerdown = point;
canvas.onpointermove = (event) => {
  if (!event.buttons) return point(event);
  state.x -= event.movementX / state.scale;
  state.y += event.movementY / state.scale;
  draw();
};
canvas.onwheel = (event) => {
  event.preventDefault();
  const scale = Math.max(state.whole / 2, state.scale * Math.exp(-event.deltaY / 400));
  const shift = 1 / state.scale - 1 / scale; // keeps the spot under the pointer where it is
  state.x += (event.offsetX - canvas.clientWidth / 2) * shift;
  state.y -= (event.offsetY - canvas.clientHeight / 2) * shift;
  state.scale = scale;
  draw();
};
byId("colour").onchange = () => { recolour(); draw(); };
byId("highlight").onchange = draw;
byId("search").oninput = search;
byId("search").onkeydown = (event) => {
  if (event.key === "Enter") byId("matches").querySelector("button")?.click();
};
byId("reset").onclick = showAll;
window.onresize = showAll;

byId("caption").append(`${count(movies.length, "movie")}. ${caption}`);
if (!genres.length) byId("colour").options[0].remove();
if (viewer) {
  byId("viewer").hidden = false;
  byId("who").append(`User ${viewer.id}`);
  byId("watched").append(count(watched.size, "movie"));
  byId("recommended").append(...recommended.map((movie) => movieButton(movie, `${movie.rank}. `)));
}
recolour();
showAll();
