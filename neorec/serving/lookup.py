"""From what a person types to what the graph holds. Each mistake gets one clear line."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from neorec import methods
from neorec.data import titles
from neorec.database.scores import runs
from neorec.errors import NeorecError

if TYPE_CHECKING:
    from neorec.database.session import Key, Row, Session

LISTED = 10  # how many of the movies that fit a title are named
BEST_FIRST = (
    *("blend", "ease", "bpr", "ca-bpr", "rp3beta", "cosine", "knn", "cos-lplus", "lplus", "katz"),
    *("pca-commute", "commute", "one-way", "popular"),
)


class Scored(NamedTuple):
    """A method that has lists in the graph. Unless `exact`, its reasons are only evidence."""

    method: str
    exact: bool = False
    similar: bool = False  # it has written SIMILAR relationships too


class User(NamedTuple):
    id: str
    key: "Key"
    has_history: bool


def scored(session: "Session", method: str | None = None, similar: bool = False) -> Scored:
    """The method of that name, or else the best one: with `similar`, that has neighbours."""
    found = runs.of_mapping(session)
    if method is not None:
        name = methods.known_name(method)
        if not (found := [run for run in found if run["method"] == name]):
            raise NeorecError(f"{name} has not been scored. Run `neorec score -m {name}`.")
    if not found:
        raise NeorecError("Nothing has been scored. Run `neorec score`, or try `neorec demo`.")
    order = [*BEST_FIRST, *sorted(run["method"] for run in found)]
    best = min(
        found,
        key=lambda run: (
            similar and not run["similar"],
            run["status"] != "complete",
            order.index(run["method"]),
        ),
    )
    return Scored(best["method"], best["exact"], best["similar"])


def user(session: "Session", id: "Key") -> User:
    key = session.user_key(id)
    if not (found := session.read("serve/user", key=key)):
        hint = "Check the id; for someone new, use `neorec recommend --liked TITLE`."
        raise NeorecError(f"There is no user {str(id)!r}. {hint}")
    return User(str(id), key, found[0]["rated"])


def movies(session: "Session", names: Iterable["Key"]) -> list["Key"]:
    """The key of each movie, which is named by its id or else by its title."""
    keys = [session.movie_key(name) for name in names]
    known = titles_of(session, keys)
    if all(str(key) in known for key in keys):
        return keys
    catalogue = [(str(m["key"]), m["title"], m["year"]) for m in session.read("serve/catalogue")]
    return [
        key if str(key) in known else session.movie_key(_titled(str(key), catalogue))
        for key in keys
    ]


def titles_of(session: "Session", ids: Iterable["Key"]) -> dict[str, str]:
    """The title, or else the id, of each of these movies that is in the graph."""
    keys = [session.movie_key(id) for id in set(ids)]
    rows = session.read("serve/titles", keys=keys) if keys else []
    return {str(row["key"]): str(row["title"]) for row in rows}


def title_in(row: "Row") -> str:
    """The `title` of a row, or else its `movie`."""
    return str(row["movie"] if row["title"] is None else row["title"])


def genres(session: "Session", names: Iterable[str]) -> list[str]:
    """The graph's spelling of each genre."""
    known = [str(row["name"]) for row in session.read("serve/genres")]
    if not known:
        raise NeorecError("These movies have no genres to filter by.")
    for name in (names := list(names)):
        if name.casefold() not in map(str.casefold, known):
            raise NeorecError(f"There is no genre {name!r}. Choose from: {', '.join(known)}.")
    return [genre for name in names for genre in known if genre.casefold() == name.casefold()]


def _titled(title: str, catalogue: list[tuple[str, str, Any]]) -> str:
    found = titles.matching(title, catalogue)
    if not found:
        raise NeorecError(f"There is no movie with the id or title {title!r}. Try fewer words.")
    if len(found) == 1:
        return found[0]
    named = {id: title for id, title, _ in catalogue}
    lines = [f"  {id}  {named[id]}" for id in found[:LISTED]]
    more = [f"  and {len(found) - LISTED:,} more"] if len(found) > LISTED else []
    raise NeorecError("\n".join([f"{title!r} fits several movies. Give one's id:", *lines, *more]))
