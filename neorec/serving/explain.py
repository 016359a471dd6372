"""One score, split up: in full from the saved model, and else as far as the graph stores it."""

from typing import TYPE_CHECKING

from neorec.database.session import Row
from neorec.errors import NeorecError
from neorec.serving import lookup, query
from neorec.serving.answer import Answer
from neorec.serving.recommend import saved

if TYPE_CHECKING:
    from neorec.graph import Graph

COLUMNS = ("part", "kind", "movie", "title", "contribution")
CAVEAT = 'Rows of kind "evidence" are supporting evidence only: they do not add up to the score.'


def explain(graph: "Graph", user: str | int, movie: str | int, method: str | None) -> Answer:
    session = graph.session
    method = lookup.scored(session, method).method
    viewer, [key] = lookup.user(session, user), lookup.movies(session, [movie])
    title = lookup.titles_of(session, [key])[str(key)]
    if not viewer.has_history:
        raise NeorecError(f"User {user} has no ratings, so no score: they get popular movies.")
    rows = _from_model(graph, method, viewer.id, str(key)) or query.rows(
        session, "why", userId=viewer.key, movieId=key, method=method
    )
    if not rows:
        raise NeorecError(
            f"{title} is not in user {user}'s stored {method} list, and no model here can score "
            f"it. Run `neorec score -m {method}`."
        )
    return Answer(
        (_flat(row, method) for row in rows),
        f"Why {title} scores {rows[0]['score']:.4g} for user {user}, by {method}",
        CAVEAT if any(row["kind"] == "evidence" for row in rows) else None,
    )


def _from_model(graph: "Graph", method: str, user: str, movie: str) -> list[Row]:
    if (model := saved(graph, method)) is None:
        return []
    from neorec.serving.current import current

    if movie not in model.data.movies.index or not (now := current(graph, model, user)):
        return []
    frame = now.model.explain(user, movie)
    frame = frame.assign(score=frame.attrs["score"])
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _flat(row: Row, method: str) -> Row:
    movie = None if row["movie"] is None else str(row["movie"])
    columns = {name: row[name] for name in COLUMNS}
    named = {"movie": movie, "title": movie if row["title"] is None else row["title"]}
    return columns | named | {"method": method, "score": row["score"]}
