"""What serving returns, whether the graph's stored lists gave it or a model did."""

from collections.abc import Iterable

from neorec.database.session import Row
from neorec.serving.movies import Movies
from neorec.serving.request import Request

NEWCOMER = "you"  # the id of someone who is known only by the movies that they like
POPULAR = "popular"
VOTES = "similar"  # the method of a list made of SIMILAR relationships


class Answer(list[Row]):
    """Rows, with a `heading` that says what they are and a `caveat` on reading them, if any.

    `titles` has the title of each movie that the rows name, by id. `run` is the id of the run that
    was current.
    """

    run: str | None = None

    def __init__(
        self, rows: Iterable[Row], heading: str, titles: dict[str, str], caveat: str | None = None
    ) -> None:
        super().__init__(rows)
        self.heading, self.titles, self.caveat = heading, titles, caveat


def offers(
    movies: Movies, user: str, found: list[Row], request: Request, method: str, exact: bool
) -> Answer:
    """From rows with `movie`, `score` and any `because`; and any `words` with the movie `cited`."""
    reasons = [row.get("because", []) for row in found]
    cited = [id for ids in reasons for id in ids]
    rows, titles = _ranked(movies, found, request.offset, method, cited)
    rows = [{"user": user, **row, "because": ids} for row, ids in zip(rows, reasons, strict=True)]
    for row, told in zip(rows, found if request.words else (), strict=False):
        id = told.get("cited")
        row["reason"] = _reason(told.get("words"), id and titles.get(id, id))
    whom = _whom(user)
    if method == POPULAR:
        caveat = "These are not personal: only popular."
        return Answer(rows, f"Popular movies for {whom}", titles, caveat)
    by = "votes of similar movies" if method == VOTES else method
    caveat = "Reasons are supporting evidence only: they do not add up to the score."
    return Answer(rows, f"Recommended for {whom}, by {by}", titles, None if exact else caveat)


def neighbours(movies: Movies, movie: str, found: list[Row], method: str) -> Answer:
    rows, titles = _ranked(movies, found, 0, method, [movie])
    return Answer(rows, f"Movies like {titles.get(movie, movie)}, by {method}", titles)


def audience(movies: Movies, movie: str, found: list[Row], method: str) -> Answer:
    """From rows with `user` and `score`."""
    titles = movies.titles_of([movie])
    rows = [
        {"user": row["user"], "rank": rank, "score": row["score"], "method": method}
        for rank, row in enumerate(found, 1)
    ]
    return Answer(rows, f"Who may want {titles.get(movie, movie)}, by {method}", titles)


def account(
    movies: Movies, user: str, movie: str, score: float, entries: list[Row], method: str
) -> Answer:
    """From rows with `part`, `kind`, `movie` and `contribution`, and perhaps `words`."""
    titles = movies.titles_of([movie, *(x["movie"] for x in entries if x["movie"])])
    rows = [
        {"part": x["part"], "kind": x["kind"], "movie": x["movie"]}
        | {"title": titles.get(x["movie"], x["movie"])}
        | {"contribution": x["contribution"], "method": method, "score": score}
        | {"reason": _reason(x.get("words"), titles.get(x["movie"], x["movie"]))}
        for x in entries
    ]
    heading = f"Why {titles.get(movie, movie)} scores {score:.4g} for {_whom(user)}, by {method}"
    caveat = (
        'Rows of kind "evidence" are supporting evidence only: they do not add up to the score.'
    )
    return Answer(
        rows, heading, titles, caveat if "evidence" in {x["kind"] for x in rows} else None
    )


def _reason(words: str | None, title: str | None) -> str | None:
    return f"{words} {title}" if words and title else words or None


def _whom(user: str) -> str:
    return NEWCOMER if user == NEWCOMER else f"user {user}"


def _ranked(
    movies: Movies, found: list[Row], offset: int, method: str, others: list[str]
) -> tuple[list[Row], dict[str, str]]:
    ids = [row["movie"] for row in found]
    titles = movies.titles_of(ids + others)
    return [
        {"movie": id, "title": titles.get(id, id), "rank": rank}
        | {"score": row["score"], "method": method}
        for rank, (id, row) in enumerate(zip(ids, found, strict=True), offset + 1)
    ], titles
