"""Finding a movie by its title, however it is written."""

import html
import re
import unicodedata
from collections.abc import Iterable
from typing import Generic, TypeVar

Id = TypeVar("Id")

ARTICLES = "the|a|an|le|la|les|l'|il|el|los|las|der|die|das|det|den|de|un|une"
YEAR = re.compile(r"\s*\((\d{4})(?:\W\d{0,4})?\)\s*$")
BARE_YEAR = re.compile(r"(.+?),? (\d{4})")
BRACKETS = re.compile(r"\s*\(([^()]*)\)\s*$")
TRAILING_ARTICLE = re.compile(rf"^(.*?), ({ARTICLES})(?=\s*$|\s*[:(])")
LEADING_ARTICLE = re.compile(r"^(?:the|an?) ")
ALIAS = re.compile(r"^a\.?k\.?a\.? ")
ENTITY = re.compile(r"&(?:#\d{1,7}|#x[0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});")
ACCENTS = re.compile("[\u0300-\u036f]")
PUNCTUATION = re.compile(r"[\W_]+")
LETTERS = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "\u2019": "'"})


def split_year(title: str) -> tuple[str, int | None]:
    """`Alien (1979)` as `Alien` and 1979."""
    found = YEAR.search(title)
    return (title[: found.start()], int(found[1])) if found and found.start() else (title, None)


def unescaped(title: str) -> str:
    """`Salt &amp; Stone`, as a web page spells it, as `Salt & Stone`."""
    return ENTITY.sub(lambda found: html.unescape(found[0]), title) if "&" in title else title


def key(title: str) -> str:
    """What is left of a title without its year, case, accents, punctuation and English article.

    `Matrix, The (1999)` and `the matrix` have one key.
    """
    return "".join(_words(split_year(title)[0])) or title.strip()


def _folded(name: str) -> str:
    name = unescaped(name)
    if name.isascii():
        return name.lower()
    return ACCENTS.sub("", unicodedata.normalize("NFKD", name).casefold().translate(LETTERS))


def _words(name: str) -> list[str]:
    name = _folded(name).strip()
    name = LEADING_ARTICLE.sub("", TRAILING_ARTICLE.sub(r"\2 \1", name))
    return re.findall(r"[^\W_]+", name.replace("&", " and ").replace("'", ""))


def _alternatives(title: str) -> set[str]:
    """The keys of both names in `Seven (a.k.a. Se7en)`."""
    name, names = split_year(title)[0], []
    while (found := BRACKETS.search(name)) and found.start():
        name = name[: found.start()]
        names += [name, ALIAS.sub("", found[1])]
    return {key(name) for name in names}


class Index(Generic[Id]):
    """Movies by title, for many look-ups. A candidate is an id, a title and a year or None."""

    def __init__(self, candidates: Iterable[tuple[Id, str | None, int | None]]) -> None:
        self._titles: list[tuple[Id, str, int | None]] = []
        self._whole: dict[str, list[tuple[Id, str, int | None]]] = {}
        self._alternative: dict[str, list[tuple[Id, str, int | None]]] = {}
        for movie, title, year in candidates:
            if title is None:
                continue
            title = str(title)
            digits = str(year).removesuffix(".0")  # a graph may hold a year as text or a float
            entry = movie, title, int(digits) if digits.isdecimal() else split_year(title)[1]
            self._titles.append(entry)
            self._whole.setdefault(key(title), []).append(entry)
            for alternative in _alternatives(title):
                self._alternative.setdefault(alternative, []).append(entry)

    def named(self, title: str, year: int | None = None) -> list[Id]:
        """The movies that go by this very title, of this year if one is given."""
        whole = self._whole.get(key(title), [])
        alternative = self._alternative.get(key(title), [])
        if year is None:
            return [movie for movie, _, _ in whole + alternative]
        # Catalogues differ by a year on a film that played at a festival before its release.
        for years in ([year], [year - 1, year + 1], [None]):
            for entries in (whole, alternative):
                if found := [movie for movie, _, released in entries if released in years]:
                    return found
        return []

    def containing(self, words: str, year: int | None = None) -> list[Id]:
        """The movies whose titles hold these words, whole and in a row."""
        wanted = " ".join(_words(words))
        return [
            movie
            for movie, title, released in self._titles
            if wanted
            and year in (None, released)
            and f" {wanted} " in f" {' '.join(_words(split_year(title)[0]))} "
        ]

    def matching(self, query: str) -> list[Id]:
        """The movies that a person may mean by `query`: the closest kind of match only."""
        name, year = split_year(query.strip())
        found = [movie for movie, title, _ in self._titles if year and title == query]
        found = found or self.named(name, year)
        if not found and year is None and (dated := BARE_YEAR.fullmatch(name)):
            found = self.named(dated[1], int(dated[2]))
        return found or self.containing(name, year)


def matching(query: str, candidates: Iterable[tuple[Id, str | None, int | None]]) -> list[Id]:
    """The ids of the candidates that `query` names: by whole title, or failing that by part."""
    # Indexing is the slow part, and a title without the query's longest word cannot match.
    words = PUNCTUATION.split(_folded(query))
    words = [word for word in words if word.isalpha() and word not in ("a", "an", "and", "the")]
    longest = max(words, key=len, default="")
    likely = (c for c in candidates if longest in PUNCTUATION.sub("", _folded(str(c[1]))))
    return Index(likely).matching(query)
