// Requests to the service. The key stays in this tab's storage, and travels only in a header.

export const remember = (key) => sessionStorage.setItem("key", key.trim());
export const hasKey = () => Boolean(sessionStorage.getItem("key"));

export class WrongKey extends Error {}

/** The body of the service's response, with its Neorec-Caveat header as `caveat`. */
export async function ask(path, parameters) {
  const key = sessionStorage.getItem("key");
  if (!/^[!-~]+$/.test(key)) throw new WrongKey("That is not the key.");
  const response = await fetch(path, {
    method: parameters ? "POST" : "GET",
    headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json" },
    body: JSON.stringify(parameters),
  }).catch(() => {
    throw new Error("The service does not answer. Is `neorec serve` still running?");
  });
  if (response.status === 401) throw new WrongKey("That is not the key.");
  const body = await response.json();
  if (!response.ok) throw new Error(body.detail);
  return Object.assign(body, { caveat: response.headers.get("Neorec-Caveat") });
}

const described = new Map();

/** A function from each of these ids to its movie's title, year and genres. */
export async function describe(ids, method) {
  const missing = [...new Set(ids)].filter((id) => !described.has(`${method} ${id}`));
  if (missing.length) {
    for (const film of await ask("movies", { movie: missing, method })) {
      described.set(`${method} ${film.movie}`, film);
    }
  }
  return (id) => described.get(`${method} ${id}`) ?? { movie: id, title: id, genres: [] };
}

/** Draws with what `load` gives, unless a later call has overtaken this one. */
export function latest(load, draw, fail) {
  let calls = 0;
  return async (...given) => {
    const call = ++calls;
    try {
      const loaded = await load(...given);
      if (call === calls) draw(loaded);
    } catch (error) {
      if (call === calls) fail(error);
    }
  };
}
