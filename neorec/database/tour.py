"""The tour's files, adapted for `neorec query`: in a graph's own names, and with parameters.

Each is plain Cypher for the default schema, so that it runs when pasted. Its examples stand on a
first line such as `WITH '42' AS userId`, and `LIMIT 10` is its example of `k`. The query itself is
inside `OPTIONAL CALL`. The lines around that are for a person in Browser, and are left out here.
"""

import ast
import re
import textwrap
from dataclasses import dataclass
from functools import cache
from typing import Any

from neorec.database.mapping import DEFAULT, Mapping
from neorec.database.paths import Path, quoted
from neorec.errors import NotFound
from neorec.resources import CYPHER

LABELS = ("user", "movie", "genre", "rated", "in_genre")
PROPERTIES = ("user_key", "movie_key", "title", "year", "rating", "timestamp")

_OPENING = re.compile(r"(?P<comments>(?://.*\n)*)(?P<examples>WITH .*\n)?")
_BODY = re.compile(r"^OPTIONAL CALL .*\n((?:  .*\n)+)", re.MULTILINE)
_EXAMPLE = re.compile(r"('[^']*'|\[[^]]*]|[\d.]+|null) AS (\w+)")
_LIMIT = re.compile(r"\bLIMIT 10$", re.MULTILINE)
_LOCK = re.compile(r"^REMOVE \w+\.neorecLock\b.*\n", re.MULTILINE)

_TOKEN = re.compile(
    r"""
      //[^\n]* | '(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" | `[^`]*`
    | (?P<rated> -\[ (?P<variable> \w* ) :RATED \]-> )
    | (?P<pattern> [(\[] \w* (?: [:|]\w+ )+ \s* \{ [^{}]* \} )
    | (?<= [:|!&] ) (?P<label> \w+ )
    | (?P<owner> \w* ) \. (?P<property> \w+ )
    """,
    re.VERBOSE,
)
_PATTERN_KEY = re.compile(r"(?<=[{,])(\s*)(\w+)(?=:)")


@dataclass(frozen=True)
class Query:
    """One file of the tour: `pasteable` with its examples, and `bound` with parameters.

    `bound` takes no lock, so that a read-only login can run it. Run it through `session.settled`.
    """

    name: str
    summary: str
    pasteable: str
    bound: str
    examples: dict[str, Any]

    @property
    def writes(self) -> bool:
        return "\nMERGE " in self.bound


def names() -> list[str]:
    """The tour's queries, in order."""
    return sorted(file.stem for file in CYPHER.glob("*.cypher"))


@cache
def find(name: str, mapping: Mapping = DEFAULT) -> Query:
    """A query by its name, its number or both: `top`, `2`, `02-top` or `02-top.cypher`."""
    wanted = name.lower().removeprefix("cypher/").removesuffix(".cypher").replace("_", "-")
    for stem in names():
        number, _, word = stem.partition("-")
        if wanted in (stem, word, number, number.lstrip("0")):
            return _parsed(stem, rewrite((CYPHER / f"{stem}.cypher").read_text("utf-8"), mapping))
    raise NotFound(f"There is no query {name!r}. Choose from: {', '.join(names())}.")


def _parsed(name: str, text: str) -> Query:
    opening = _OPENING.match(text)
    assert opening  # both of its parts may be empty
    comments, line = opening["comments"], opening["examples"] or ""
    examples = {
        key: None if literal == "null" else ast.literal_eval(literal)
        for literal, key in _EXAMPLE.findall(line)
    }
    inner = _BODY.search(text)
    body = textwrap.dedent(inner[1]) if inner else text[opening.end() :]
    body, limited = _LIMIT.subn("LIMIT $k", _LOCK.sub("", body))
    bound = _EXAMPLE.sub(r"$\2 AS \2", line) + body
    summary = re.match(r"// (.*?\.)\s", comments)
    return Query(
        name, summary[1] if summary else "", text, bound, examples | ({"k": 10} if limited else {})
    )


def rewrite(cypher: str, mapping: Mapping) -> str:
    """Cypher for the default schema, in the names of `mapping`.

    It renames `:Label` and `:TYPE`, `x.property`, and `property:` in a pattern's braces. Columns,
    parameters, strings, comments and the keys of other maps keep their names, and `name` changes
    only on a variable that the file binds to `:Genre`. `-[:RATED]->` becomes the goal's path.
    """
    labels, properties, genre_properties = (
        {getattr(DEFAULT, role): quoted(getattr(mapping, role)) for role in roles}
        for roles in (LABELS, PROPERTIES, ["genre_key"])
    )
    genre_variables = re.findall(rf"\((\w+):{DEFAULT.genre}\b", cypher)
    rating_variables = re.findall(r"\[(\w+):RATED\]", cypher)
    goal = Path.parse(mapping.rated)

    def renamed(token: re.Match[str]) -> str:
        if token["rated"]:
            return goal.pattern(token["variable"])
        if token["property"] and token["owner"] in rating_variables:
            return goal.value(token["owner"], getattr(mapping, token["property"]))
        if token["pattern"]:
            head, brace, body = token[0].partition("{")
            keys = genre_properties if f":{DEFAULT.genre}" in head else properties
            parts = _PATTERN_KEY.split(brace + body)  # text, space, key, text, space, key...
            parts[::3] = [_TOKEN.sub(renamed, part) for part in parts[::3]]
            parts[2::3] = [keys.get(key, key) for key in parts[2::3]]
            return _TOKEN.sub(renamed, head) + "".join(parts)
        if name := token["property"]:
            keys = genre_properties if token["owner"] in genre_variables else properties
            return f"{token['owner']}.{keys.get(name, name)}"
        return labels.get(token["label"], token[0])

    return _TOKEN.sub(renamed, cypher)
