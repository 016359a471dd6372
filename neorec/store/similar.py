"""The movies most like one: the stored SIMILAR list, or a longer one from the saved model."""

from typing import TYPE_CHECKING

from neorec.store import lookup, tour
from neorec.store.answer import Answer
from neorec.store.recommend import saved

if TYPE_CHECKING:
    from neorec.store.graph import Graph


def similar(graph: "Graph", movie: str | int, k: int, method: str | None) -> Answer:
    session, k = graph.session, lookup.length(k)
    method = lookup.scored(session, method).method
    [key] = lookup.movies(session, [movie])
    title = lookup.titles_of(session, [key])[str(key)]
    found = tour.rows(session, "more-like-this", movieId=key, method=method, k=k)
    model = saved(graph, method) if len(found) < k else None
    if model and str(key) in model.data.movies.index:
        found = model.similar(str(key), k).to_dict("records")
    rows = (
        {
            "movie": str(row["movie"]),
            "title": str(row["movie"] if row["title"] is None else row["title"]),
            "rank": row["rank"],
            "score": row["score"],
            "method": method,
        }
        for row in found
    )
    return Answer(rows, f"Movies like {title}, by {method}")
