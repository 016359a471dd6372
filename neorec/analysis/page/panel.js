// The side panel: the search, the chosen movie, the user's lists and the legend.

const GREY = "#aab2bd";
const PALETTE = [
  "#4c78a8", "#f2a516", "#d62f39", "#3d9c46", "#8e5bc4", "#17b5c4", "#ee7fbf", "#8c564b",
  "#a9b821", "#1f2f80", "#ff7043", "#0b6e5f", "#9c1664", "#8fc7f2", "#c9a97c", "#7fdba0",
  "#555555", "#cbb0ee", "#6b6b10", "#f5d94e",
];
const MOST_MATCHES = 8;
const CLOSE_UP = 4; // the zoom at which a movie from a list is shown

const colourOf = (index) => PALETTE[index] ?? `hsl(${(index * 137.5) % 360} 55% 50%)`;

function choose(movie) {
  state.chosen = movie;
  byId("chosen").hidden = !movie;
  if (movie) {
    byId("details").replaceChildren(...description(movie));
    byId("neighbours").replaceChildren(...neighboursOf(movie).map((near) => movieButton(near)));
    byId("chosen").scrollIntoView({ block: "nearest" });
  }
  draw();
}

function movieButton(movie, prefix = "") {
  const onclick = () => {
    clearSearch();
    choose(movie);
    setView({ ...movie, zoom: Math.max(view.zoom, CLOSE_UP) });
    canvas.focus(); // The button may be gone, and the keys now move on from this movie.
  };
  return element("button", { onclick }, prefix + movie.title);
}

function badge(movie) {
  const properties = {
    ariaLabel: `${movie.rank}. ${movie.title}`,
    onclick: () => choose(movie),
    onpointerenter: (event) => showTooltip(movie, positionOf(event)),
    onpointerleave: () => showTooltip(null),
  };
  return element("button", properties, movie.rank);
}

function search() {
  const text = byId("search").value.trim();
  const found = text ? moviesMatching(text) : [];
  state.matches = text ? new Set(found) : null;
  const buttons = found.slice(0, MOST_MATCHES).map((movie) => movieButton(movie));
  byId("matches").replaceChildren(...notes(text && `${count(found.length, "movie")} found`), ...buttons);
  draw();
}

function clearSearch() {
  byId("search").value = "";
  search();
}

function showAll() {
  clearSearch();
  showOnly(null);
  setView(WHOLE);
}

// The legend

function genreGroups() {
  const coloured = genres.map(() => 0);
  for (const movie of movies) if (movie.genres.length) coloured[movie.genres[0]] += 1;
  // The most distinct colours go to the genres that cover most of the map.
  const order = [...genres.keys()].sort((a, b) => coloured[b] - coloured[a]);
  return genres.map((name, genre) => ({
    name, lines: [], colour: colourOf(order.indexOf(genre)), has: (movie) => movie.genres.includes(genre),
  }));
}

function clusterGroups() {
  return clusters.map(({ name, size, years, best_known }, index) => ({
    name: `${index + 1}. ${name}`,
    lines: [count(size, "movie") + (years ? `, most from ${years}` : ""), best_known.join("; ")],
    colour: colourOf(index),
    has: (movie) => movie.cluster === index + 1,
  }));
}

function recolour() {
  const scheme = byId("colour").value;
  const groups = scheme === "genre" ? genreGroups() : clusterGroups();
  for (const movie of movies) {
    movie.colour = groups[scheme === "genre" ? movie.genres[0] : movie.cluster - 1]?.colour ?? GREY;
  }
  byId("legend").className = `list ${scheme}`;
  byId("legend").replaceChildren(...groups.map(legendEntry));
  showOnly(null);
}

function legendEntry(group) {
  const onclick = () => showOnly(state.group === group ? null : group);
  const swatch = element("span", { className: "swatch", style: `background: ${group.colour}` });
  return element("button", { onclick, group }, swatch, group.name, ...notes(...group.lines));
}

function showOnly(group) {
  state.group = group;
  for (const entry of byId("legend").children) entry.ariaPressed = entry.group === group;
  draw();
}

// The start

byId("colour").onchange = recolour;
byId("highlight").onchange = draw;
byId("search").oninput = search;
byId("search").onkeydown = (event) => {
  if (event.key === "Enter") byId("matches").querySelector("button")?.click();
};

byId("caption").append(`${count(movies.length, "movie")}. ${caption}`);
if (!genres.length) byId("colour").options[0].remove();
if (viewer) {
  const rated = movies.filter((movie) => movie.watched);
  byId("viewer").hidden = false;
  byId("who").append(`User ${viewer.id}`);
  byId("rated").append(`${count(rated.length, "movie")} rated`);
  byId("watched").append(...rated.map((movie) => movieButton(movie)));
  byId("recommended").append(...recommended.map((movie) => movieButton(movie, `${movie.rank}. `)));
  byId("badges").append(...recommended.map((movie) => (movie.badge = badge(movie))));
}
recolour();
