"""Running one of the tour's queries, with parameters as a person types them."""

from collections.abc import Mapping
from typing import Any

from neorec.arguments import checked_length
from neorec.database import tour
from neorec.database.session import Row, Session
from neorec.errors import InvalidInput
from neorec.serving import lookup


def rows(session: Session, name: str, /, **parameters: Any) -> list[Row]:
    query = tour.find(name, session.mapping)
    return session.run(query.bound, {**query.examples, **parameters})


def run(session: Session, name: str, given: Mapping[str, Any]) -> list[Row]:
    """The rows of a query, for parameters as a person types them: text, and movies by title."""
    query = tour.find(name, session.mapping)
    for unknown in given.keys() - query.examples.keys():
        choices = f"It has: {', '.join(query.examples)}." if query.examples else "It has none."
        raise InvalidInput(f"{query.name} has no parameter {unknown!r}. {choices}")
    # A method that is left out is the best one scored, which need not be the file's example.
    typed = {**query.examples, **given}
    if "method" in typed:
        similar = ":SIMILAR" in query.bound
        typed["method"] = lookup.scored(session, given.get("method"), similar).method
    values = {key: _value(session, key, typed[key], query.examples[key]) for key in typed}
    return session.run(query.bound, values)


def _value(session: Session, name: str, value: Any, example: Any) -> Any:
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
        raise InvalidInput(f"{name} must be like {example!r}, not {value!r}.") from None
