"""What serving returns, whether the graph's stored lists gave it or a model did."""

from collections.abc import Iterable

from neorec.database.session import Row, Session
from neorec.serving import lookup

NEWCOMER = "you"  # the id of someone who is known only by the movies that they like
ENTRY = ("part", "kind", "movie", "contribution")  # one row of an explanation
EVIDENCE = "are supporting evidence only: they do not add up to the score."
POPULAR = "popular"
VOTES = "similar"  # the method of a list made of SIMILAR relationships


class Answer(list[Row]):
    """Rows, with a `heading` that says what they are and a `caveat` on reading them, if any.

    `titles` has the title of each movie that the rows name, by id.
    """

    def __init__(
        self, rows: Iterable[Row], heading: str, titles: dict[str, str], caveat: str | None = None
    ) -> None:
        super().__init__(rows)
        self.heading, self.titles, self.caveat = heading, titles, caveat


def offers(session: Session, user: str, found: list[Row], method: str, exact: bool) -> Answer:
    """From rows with `movie`, `score` and any `because`. A model's say if they are only popular."""
    method = found[0].get("method", method) if found else method
    reasons = [list(map(str, row.get("because") or ())) for row in found]
    rows, titles = _ranked(session, found, method, [id for ids in reasons for id in ids])
    rows = [{"user": user, **row, "because": ids} for row, ids in zip(rows, reasons, strict=True)]
    whom = NEWCOMER if user == NEWCOMER else f"user {user}"
    if method == POPULAR:
        caveat = "These are not personal: only popular."
        return Answer(rows, f"Popular movies for {whom}", titles, caveat)
    by = "votes of similar movies" if method == VOTES else method
    heading = f"Recommended for {whom}, by {by}"
    return Answer(rows, heading, titles, None if exact else f"Reasons {EVIDENCE}")


def neighbours(session: Session, movie: str, found: list[Row], method: str) -> Answer:
    rows, titles = _ranked(session, found, method, [movie])
    return Answer(rows, f"Movies like {titles[movie]}, by {method}", titles)


def account(
    session: Session, user: str, movie: str, score: float, entries: list[Row], method: str
) -> Answer:
    """From rows with the columns of `ENTRY`."""
    titles = lookup.titles_of(session, [movie, *(x["movie"] for x in entries if x["movie"])])
    rows = [
        {"part": x["part"], "kind": x["kind"], "movie": x["movie"]}
        | {"title": titles.get(x["movie"], x.get("title", x["movie"]))}
        | {"contribution": x["contribution"], "method": method, "score": score}
        for x in entries
    ]
    heading = f"Why {titles[movie]} scores {score:.4g} for user {user}, by {method}"
    partly = any(row["kind"] == "evidence" for row in rows)
    return Answer(rows, heading, titles, f'Rows of kind "evidence" {EVIDENCE}' if partly else None)


def _ranked(
    session: Session, found: list[Row], method: str, others: list[str]
) -> tuple[list[Row], dict[str, str]]:
    movies = [str(row["movie"]) for row in found]
    titles = lookup.titles_of(session, movies + others)
    return [
        {"movie": id, "title": titles.get(id, id), "rank": rank, "score": float(row["score"])}
        | {"method": method}
        for rank, (id, row) in enumerate(zip(movies, found, strict=True), 1)
    ], titles
