"""Running one of the tour's queries, with parameters as a person types them."""

from collections.abc import Mapping
from typing import Any

from neorec import database
from neorec.arguments import check_parameters, checked_length, one_id
from neorec.database import history, tour
from neorec.database.scores import runs
from neorec.database.session import Row, Session, settled
from neorec.errors import InvalidInput
from neorec.ranking.filters import movie_ids
from neorec.serving import lookup
from neorec.serving.movies import Movies


def run(session: Session, name: str, given: Mapping[str, Any]) -> list[Row]:
    """The rows of a query, for parameters as a person types them: text, and movies by title."""
    query = tour.find(name, session.mapping)
    if query.writes:
        raise InvalidInput(
            f"{query.name} writes to the graph, so it is only for pasting into Neo4j Browser. "
            f"`neorec query {query.name} --print` shows it."
        )
    check_parameters(query.name, given, query.examples)
    typed = query.examples | dict(given)
    if "method" in typed:  # One that is left out is the best one scored, not the file's example.
        scored = _scored(session, given.get("method"), ":SIMILAR" in query.bound)
        session, typed["method"] = runs.session_of(session, scored), scored["method"]
    if "likedFrom" in typed.keys() - given.keys():
        typed["likedFrom"] = database.meaning.liked_from(session)
    values = {key: _value(session, key, typed[key], query.examples[key]) for key in typed}
    cypher = tour.find(name, session.mapping).bound
    return settled(lambda: session.run(cypher, values))


def _scored(session: Session, method: str | None, similar: bool = False) -> Row:
    return lookup.best_run(runs.of_mapping(session), session.mapping, method, similar)


def _value(session: Session, name: str, value: Any, example: Any) -> Any:
    if value is None:
        return None
    match name:
        case "userId":
            if not history.read(session, [id := one_id(value, "user")]).users:
                raise lookup.no_user(id)
            return session.user_key(id)
        case "movieId":
            return session.movie_key(Movies(session).ids_of([one_id(value, "movie")])[0])
        case "movieIds":
            names = value.split(",") if isinstance(value, str) else value
            return [session.movie_key(id) for id in Movies(session).ids_of(movie_ids(names))]
        case "otherMethod":
            return _scored(session, value)["method"]
        case "genre":  # An unknown one raises.
            Movies(session).catalogue.get().in_genres([str(value)])
        case "k":
            return checked_length(value)
    try:
        return type(example)(value)
    except ValueError:
        raise InvalidInput(f"{name} must be like {example!r}, not {value!r}.") from None
