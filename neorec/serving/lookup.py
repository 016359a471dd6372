"""From what a person types to what the graph holds. Each mistake gets one clear line."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from neorec.arguments import listed, one_id
from neorec.data import titles
from neorec.database.scores import runs
from neorec.database.session import Key, Row, Session
from neorec.errors import InvalidInput, NotFound, option

LISTED = 10  # how many of the movies that fit a title are named
BEST_FIRST = (
    *("blend", "ease", "bpr", "ca-bpr", "rp3beta", "cosine", "knn", "cos-lplus", "lplus", "katz"),
    *("pca-commute", "commute", "one-way", "popular"),
)


class User(NamedTuple):
    key: Key
    has_history: bool


def scored(session: Session, method: str | None = None, similar: bool = False) -> Row:
    """The run of the recommender of that name, or else of the best one.

    That is one of the session's own mapping if any is, and with `similar` one that has neighbours.
    """
    found = runs.of_mapping(session)
    if method is not None:
        name = runs.known_name(method, found)
        if not (found := [run for run in found if run["method"] == name]):
            raise NotFound(f"{name} has not been scored. Run `neorec score -m {name}`.")
    if not found:
        raise NotFound("Nothing has been scored. Run `neorec score`, or try `neorec demo`.")
    order = [*BEST_FIRST, *sorted(run["method"] for run in found)]
    return min(
        found,
        key=lambda run: (
            run["scope"] not in runs.scopes(session.mapping),
            similar and not run["similar"],
            run["status"] != "complete",
            order.index(run["method"]),
        ),
    )


def user(session: Session, id: Key) -> User:
    key = session.user_key(id)
    if not (found := session.read("serve/user", key=key)):
        hint = f"Check the id; for someone new, use {option('liked')}."
        raise NotFound(f"There is no user {str(id)!r}. {hint}")
    return User(key, found[0]["rated"])


def movies(session: Session, names: Key | Iterable[Key]) -> list[str]:
    """The id of each movie, which is named by its id or else by its title."""
    given = [one_id(name, "movie") for name in listed(names)]
    if (known := titles_of(session, given)).keys() >= set(given):
        return given
    catalogue = [(str(m["key"]), m["title"], m["year"]) for m in session.read("serve/catalogue")]
    return [name if name in known else _titled(name, catalogue) for name in given]


def titles_of(session: Session, ids: Iterable[str]) -> dict[str, str]:
    """The title, or else the id, of each of these movies that is in the graph."""
    keys = [session.movie_key(id) for id in set(ids)]
    rows = session.read("serve/titles", keys=keys) if keys else []
    return {str(row["key"]): str(row["title"]) for row in rows}


def _titled(title: str, catalogue: list[tuple[str, str, Any]]) -> str:
    found = titles.matching(title, catalogue)
    if not found:
        raise NotFound(f"There is no movie with the id or title {title!r}. Try fewer words.")
    if len(found) == 1:
        return found[0]
    named = {id: title for id, title, _ in catalogue}
    lines = [f"  {id}  {named[id]}" for id in found[:LISTED]]
    more = [f"  and {len(found) - LISTED:,} more"] if len(found) > LISTED else []
    raise InvalidInput("\n".join([f"{title!r} fits several movies. Give one's id:", *lines, *more]))
