// The page's data, and what the reader has chosen. The scripts share one scope.
"use strict";

const byId = (id) => document.getElementById(id);
const { caption, movies, genres, clusters, references, viewer } = JSON.parse(byId("content").text);

const watched = new Set(viewer?.history);
const ranks = new Map(viewer?.recommended.map((id, index) => [id, index + 1]));
const largestRadius = Math.min(16, 4 + 170 / Math.sqrt(movies.length));
for (const movie of movies) {
  movie.radius = largestRadius * (0.17 + 0.83 * Math.sqrt(movie.ratings / (movies[0].ratings || 1)));
  movie.watched = watched.has(movie.id);
  movie.rank = ranks.get(movie.id);
}
const recommended = movies.filter((movie) => movie.rank).sort((a, b) => a.rank - b.rank);
const neighboursOf = (movie) => movie.neighbours.map((position) => movies[position]);

// `group` is an entry of the legend, and `matches` the set of movies that a search has found.
const state = { chosen: null, group: null, matches: null };
const highlighting = () => Boolean(viewer) && byId("highlight").checked;

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// Text reaches the page only through `append`, which never reads it as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const notes = (...lines) => lines.filter(Boolean).map((line) => element("small", {}, line));

function description(movie) {
  return [
    element("b", {}, movie.title),
    ...notes(
      movie.genres.map((genre) => genres[genre]).join(", "),
      `${count(movie.ratings, "rating")} · id ${movie.id}`,
      movie.cluster && `Cluster ${movie.cluster}: ${clusters[movie.cluster - 1].name}`,
      movie.watched && `Rated by user ${viewer.id}`,
      movie.rank && `Recommendation ${movie.rank} for user ${viewer.id}`,
    ),
  ];
}
