"""From what a person types to what the graph holds. Each mistake gets one clear line."""

from collections.abc import Callable, Iterable

from neorec.data import titles
from neorec.database.mapping import Mapping
from neorec.database.scores import runs
from neorec.database.session import Row, Session
from neorec.errors import InvalidInput, NotFound, option
from neorec.ranking.catalogue import Catalogue

LISTED = 10  # how many of the movies that fit a title are named
BEST_FIRST = (
    *("blend", "ease", "bpr", "ca-bpr", "rp3beta", "cosine", "knn", "cos-lplus", "lplus", "katz"),
    *("pca-commute", "commute", "one-way", "popular"),
)


def best_run(
    found: list[Row], mapping: Mapping, method: str | None = None, similar: bool = False
) -> Row:
    """The run of the recommender of that name, or else of the best one."""
    if method is not None:
        name = runs.known_name(method, found)
        if not (found := [run for run in found if run["method"] == name]):
            raise NotFound(f"{name} has not been scored. Run `neorec score -m {name}`.")
    if not found:
        raise NotFound("Nothing has been scored. Run `neorec score`, or try `neorec demo`.")
    return best_first(found, mapping, similar)[0]


def best_first(found: list[Row], mapping: Mapping, similar: bool = False) -> list[Row]:
    """Runs of this very mapping come first, and with `similar` those that have neighbours."""
    order, own = [*BEST_FIRST, *sorted(run["method"] for run in found)], runs.scopes(mapping)
    return sorted(
        found,
        key=lambda run: (
            run["scope"] not in own,
            similar and not run["similar"],
            run["status"] != "complete",
            order.index(run["method"]),
        ),
    )


def no_user(id: str) -> NotFound:
    return NotFound(
        f"There is no user {id!r}. Check the id; for someone new, use {option('liked')}."
    )


def titles_of(session: Session, ids: Iterable[str]) -> dict[str, str]:
    """The title, or else the id, of each of these movies that is in the graph."""
    keys = [session.movie_key(id) for id in set(ids)]
    rows = session.read("serve/titles", keys=keys) if keys else []
    return {str(row["key"]): str(row["title"]) for row in rows}


def titled(title: str, movies: Catalogue, popularity: Callable[[], dict[str, int]]) -> str:
    """The id of the one movie that a title names. Of several, the best known are listed."""
    named = zip(movies.ids, movies.titles, movies.years.tolist(), strict=True)
    if not (found := titles.matching(title, (movie for movie in named if movie[0] != movie[1]))):
        raise NotFound(f"There is no movie with the id or title {title!r}. Try fewer words.")
    if len(found) == 1:
        return found[0]
    counts = popularity()
    found.sort(key=lambda id: (-counts.get(id, 0), id))
    lines = [f"  {id}  {movies.titles[movies.position[id]]}" for id in found[:LISTED]]
    more = [f"  and {len(found) - LISTED:,} more"] if len(found) > LISTED else []
    raise InvalidInput("\n".join([f"{title!r} fits several movies. Give one's id:", *lines, *more]))
