// Finding movies by title, whatever the case, accents, punctuation and English articles.

const LETTERS = { ø: "o", æ: "ae", œ: "oe", ł: "l", đ: "d", ß: "ss", "&": " and ", "'": "", "’": "" };
const ARTICLE = /^\s*(the|an?) |, (the|an?)(?=\s*($|[:(]))/g;

function wordsOf(text) {
  const folded = text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replace(ARTICLE, "");
  return folded.replace(/./g, (letter) => LETTERS[letter] ?? letter).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

const keyOf = (text) => wordsOf(text).join("");

// "Seven (a.k.a. Se7en) (1995)" goes by both of its names, each with or without the year.
function searchable({ title, year }) {
  const names = title.replace(/\(\d{4}\)\s*$/, "").replace("a.k.a.", "").split(/[()]/).map(keyOf).filter(Boolean);
  return { keys: names.flatMap((name) => [name, name + year]), words: [...wordsOf(title), String(year ?? "")] };
}

// The closest kind of match comes first, and within a kind the best-known movie.
function moviesMatching(text) {
  const [words, key] = [wordsOf(text), keyOf(text)];
  if (!key) return movies.filter((movie) => movie.title.includes(text));
  const kinds = [
    (title) => title.keys.includes(key),
    (title) => words.every((word) => title.words.includes(word)),
    (title) => words.every((word) => title.words.some((own) => own.startsWith(word))),
    (title) => title.keys[0]?.includes(key),
  ];
  const ofKind = (matches) => movies.filter((movie) => matches((movie.searchable ??= searchable(movie))));
  return [...new Set(kinds.flatMap(ofKind))];
}
