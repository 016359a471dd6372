// The page's state and events. Each region loads its data, and is redrawn from the latest answer.

import { button, el, explanation, label, number, quality, reasons } from "./pictures.js";
import { WrongKey, ask, describe, hasKey, latest, remember } from "./service.js";

const $ = (id) => document.getElementById(id);
const fill = (id, ...children) => $(id).replaceChildren(...children.flat().filter(Boolean));
const filters = $("filters").elements;
const LENGTH = { offers: 10, similar: 5, compared: 6, found: 30 }; // of each list

const state = { overview: null, user: "", picking: false, picked: new Map() };

const method = () => filters.method.value;
const person = () => (state.picking ? { liked: [...state.picked.keys()] } : { user: state.user });
const nothingPicked = () => state.picking && !state.picked.size;

function parameters(k) {
  const [genre, where] = [filters.genre, filters.where].map(({ value }) => (value.trim() ? [value] : []));
  return { ...person(), k, genre, where, variety: Number(filters.variety.value) };
}

function showError(error) {
  fill("problem", error.message);
  if (error instanceof WrongKey) askForKey();
}

function askForKey() {
  document.querySelector("main").hidden = true;
  $("login").hidden = false;
  $("key").focus();
}

const showHistory = latest(
  () => (state.picking ? [...state.picked.values()] : ask("history", { user: state.user, method: method() })),
  (events) => {
    fill("history-heading", state.picking ? "Your picks" : "History, the latest first");
    fill("history", events.map(state.picking ? pickedRow : historyRow));
  },
  () => fill("history"),
);

function historyRow(event) {
  const value = event.rating == null ? event.event.toLowerCase() : number(event.rating);
  return el("li.film", label(event), el(event.stars ? "span.tag.stars" : "span.tag", value));
}

function pickedRow(film) {
  const remove = () => {
    state.picked.delete(film.movie);
    $("search").focus();
    showAll();
  };
  return el("li", button("film", remove, label(film), el("span.tag", "Remove")));
}

const showFound = latest(
  () => ask("movies", { title: $("search").value, k: LENGTH.found, method: method() }),
  (films) => {
    const add = (film) => () => {
      state.picked.set(film.movie, film);
      showAll();
    };
    const rows = films.map((film) => el("li", button("film", add(film), label(film), el("span.tag", "Add"))));
    fill("found", rows.length ? rows : el("li.quiet", "No title has these words."));
  },
  showError,
);

const showOffers = latest(
  async () => {
    const rows = nothingPicked() ? [] : await ask("recommend", { ...parameters(LENGTH.offers), words: true, method: method() });
    return { rows, film: await describe(rows.flatMap((row) => [row.movie, ...row.because]), method()) };
  },
  ({ rows, film }) => {
    fill("problem");
    fill("offers", rows.map((row) => offer(row, film)));
    const empty = nothingPicked() ? "Pick a few films that you like." : "No film passes these filters.";
    fill("caveat", rows.length ? rows.caveat : empty);
    showDetail(rows[0]?.movie);
  },
  (error) => {
    ["offers", "caveat"].forEach((id) => fill(id));
    showDetail();
    showError(error);
  },
);

function offer(row, film) {
  const words = row.reason && el("span.words", row.reason);
  const parts = [el("span.rank", String(row.rank)), label(film(row.movie), words), reasons(row.because.map(film))];
  return el("li", choice("offer", row.movie, parts.flat()));
}

/** A button that shows a film's reasons. */
function choice(classes, movie, children) {
  const made = button(classes, () => showDetail(movie, true), children);
  made.dataset.movie = movie;
  return made;
}

const filmRow = (film) => el("li", choice("film", film.movie, label(film)));

const showDetail = latest(
  async (movie, wasClicked) => {
    if (movie === undefined) return null;
    const [why, similar] = await Promise.all([
      ask("explain", { ...person(), movie, method: method() }).catch((error) => error),
      ask("similar", { movie, k: LENGTH.similar, method: method() }),
    ]);
    const film = await describe([movie, ...similar.map((row) => row.movie)], method());
    return { movie, why, similar, film, wasClicked };
  },
  (found) => {
    $("detail").hidden = !found;
    if (!found) return;
    const { movie, why, similar, film, wasClicked } = found;
    const hadFocus = $("detail").contains(document.activeElement);
    fill("chosen", label(film(movie)));
    fill("why", why instanceof Error ? el("p.quiet", why.message) : explanation(why));
    fill("similar", similar.map((row) => filmRow(film(row.movie))));
    for (const each of $("offers").querySelectorAll("button")) each.ariaPressed = each.dataset.movie === movie;
    if (hadFocus) $("detail").focus({ preventScroll: true });
    if (wasClicked) $("chosen").scrollIntoView({ block: "nearest" });
  },
  showError,
);

const showMethods = latest(
  () =>
    Promise.all(
      state.overview.recommenders.map(async (run) => {
        try {
          const rows = nothingPicked() ? [] : await ask("recommend", { ...parameters(LENGTH.compared), method: run.name });
          return { run, rows, film: await describe(rows.map((row) => row.movie), run.name) };
        } catch (error) {
          return { run, rows: [], error };
        }
      }),
    ),
  (lists) => {
    const columns = lists.map(({ run, rows, film, error }) => {
      const films = rows.map((row) => filmRow(film(row.movie)));
      const remark = error && el("p.quiet", error.message);
      const tested = run.users && el("span.facts", ` tested on ${number(run.users)} users`);
      return el("article", el("h3", run.name, tested), quality(run), el("ol.films", films), remark);
    });
    fill("methods", columns);
  },
  showError,
);

async function showLists() {
  fill("list-heading", state.picking ? "Recommended for you" : `Recommended for user ${state.user}`);
  await showOffers();
  showMethods();
}

function showAll() {
  showHistory();
  showLists();
}

function showUser(id) {
  $("user").value = state.user = id;
  showAll();
}

async function open() {
  const overview = (state.overview = await ask("overview"));
  fill("facts", ["users", "movies", "ratings"].map((x) => el("span", el("b", number(overview[x])), ` ${x}`)));
  filters.method.replaceChildren(...overview.recommenders.map((run) => new Option(run.name)));
  filters.genre.replaceChildren(new Option("Any", ""), ...overview.genres.map((name) => new Option(name, name)));
  $("login").hidden = true;
  document.querySelector("main").hidden = false;
  showUser(overview.examples[0] ?? "");
}

function onSubmit(id, act) {
  $(id).addEventListener("submit", (event) => {
    event.preventDefault();
    act();
  });
}

onSubmit("login", () => {
  remember($("key").value);
  $("key").value = "";
  open().catch(showError);
});
onSubmit("choose", () => showUser($("user").value));
onSubmit("filters", showLists);
$("filters").addEventListener("change", showLists);
$("search").addEventListener("input", showFound);
$("another").addEventListener("click", () => {
  const { examples } = state.overview;
  showUser(examples[(examples.indexOf(state.user) + 1) % examples.length]);
});
document.querySelector(".switch").addEventListener("change", ({ target }) => {
  state.picking = $("choose").hidden = target.value === "liked";
  $("pick").hidden = !state.picking;
  if (state.picking) showFound();
  showAll();
});

// Pointing at a film in one method's list lights it up in the others'.
for (const type of ["pointerover", "focusin"]) {
  $("methods").addEventListener(type, ({ target }) => {
    const movie = target.closest("button")?.dataset.movie;
    for (const each of $("methods").querySelectorAll("button")) {
      each.classList.toggle("same", each.dataset.movie === movie);
    }
  });
}

if (hasKey()) open().catch(showError);
else askForKey();
