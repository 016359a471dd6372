"""The tour's files as queries with real parameters.

A file gives its examples on a first line such as `WITH '42' AS userId`, so that it runs when
pasted, and `LIMIT 10` is its example of `k`. Running it swaps each example for a `$parameter`.
"""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from neorec.arguments import checked_length
from neorec.database import statements
from neorec.database.mapping import Mapping as GraphMapping
from neorec.errors import NeorecError
from neorec.serving import lookup

if TYPE_CHECKING:
    from neorec.database.session import Row, Session

EVERY = 2**31 - 1  # a `k` that cuts nothing

_OPENING = re.compile(r"(?P<comments>(?://.*\n)*)(?P<examples>WITH .*\n)?")
_EXAMPLE = re.compile(r"('[^']*'|\[[^]]*]|[\d.]+|null) AS (\w+)")
_LIMIT = re.compile(r"\bLIMIT 10$", re.MULTILINE)


@dataclass(frozen=True)
class Query:
    """One file of the tour: `pasteable` with its examples, and `bound` with parameters."""

    name: str
    summary: str
    pasteable: str
    bound: str
    examples: Mapping[str, Any]

    def rows(self, session: "Session", **parameters: Any) -> list["Row"]:
        """Run it with parameters that are already as the graph stores them."""
        return session.run(self.bound, {**self.examples, **parameters})


@cache
def find(name: str, mapping: GraphMapping | None = None) -> Query:
    """A query by its name, its number or both: `top`, `2`, `02-top` or `02-top.cypher`."""
    wanted = name.lower().removeprefix("cypher/").removesuffix(".cypher").replace("_", "-")
    for stem in statements.names():
        number, _, word = stem.partition("-")
        if wanted in (stem, word, number, number.lstrip("0")):
            return _parsed(stem, statements.text(stem, mapping))
    raise NeorecError(f"There is no query {name!r}. Choose from: {', '.join(statements.names())}.")


def rows(session: "Session", name: str, /, **parameters: Any) -> list["Row"]:
    """The rows of a query, for parameters that are already as the graph stores them."""
    return find(name, session.mapping).rows(session, **parameters)


def run(session: "Session", name: str, given: Mapping[str, Any]) -> list["Row"]:
    """The rows of a query, for parameters as a person types them: text, and movies by title."""
    query = find(name, session.mapping)
    for unknown in given.keys() - query.examples.keys():
        choices = f"It has: {', '.join(query.examples)}." if query.examples else "It has none."
        raise NeorecError(f"{query.name} has no parameter {unknown!r}. {choices}")
    # A method that is left out is the best one scored, which need not be the file's example.
    typed = {**query.examples, **given}
    if "method" in typed:
        similar = ":SIMILAR" in query.bound
        typed["method"] = lookup.scored(session, given.get("method"), similar).method
    values = {key: _value(session, key, typed[key], query.examples[key]) for key in typed}
    return query.rows(session, **values)


def _parsed(name: str, text: str) -> Query:
    opening = _OPENING.match(text)
    assert opening  # both of its parts may be empty
    comments, line = opening["comments"], opening["examples"] or ""
    examples = {
        key: None if literal == "null" else ast.literal_eval(literal)
        for literal, key in _EXAMPLE.findall(line)
    }
    body, limited = _LIMIT.subn("LIMIT $k", text[opening.end() :])
    bound = _EXAMPLE.sub(r"$\2 AS \2", line) + body
    summary = re.match(r"// (.*?\.)\s", comments)
    return Query(
        name, summary[1] if summary else "", text, bound, examples | ({"k": 10} if limited else {})
    )


def _value(session: "Session", name: str, value: Any, example: Any) -> Any:
    if value is None:
        return None
    match name:
        case "userId":
            return lookup.user(session, value).key
        case "movieId":
            return lookup.movies(session, [value])[0]
        case "movieIds":
            return lookup.movies(session, value.split(",") if isinstance(value, str) else value)
        case "otherMethod":
            return lookup.scored(session, value).method
        case "genre":
            return lookup.genres(session, [value])[0]
        case "k":
            return checked_length(value)
    try:
        return type(example)(value)
    except ValueError:
        raise NeorecError(f"{name} must be like {example!r}, not {value!r}.") from None
