"""The movies most like one: the stored SIMILAR list, or a longer one from the saved model."""

from typing import TYPE_CHECKING

from neorec.arguments import checked_length
from neorec.database.scores import runs
from neorec.serving import lookup, query
from neorec.serving.answer import Answer
from neorec.serving.recommend import saved

if TYPE_CHECKING:
    from neorec.graph import Graph


def similar(graph: "Graph", movie: str | int, k: int, method: str | None) -> Answer:
    session, k = graph.session, checked_length(k)
    run = lookup.scored(session, method, similar=True)
    [key] = lookup.movies(session, [movie])
    title = lookup.titles_of(session, [key])[str(key)]
    found = query.rows(session, "more-like-this", movieId=key, method=run.method, k=k)
    enough = len(found) == k or (run.similar and len(found) < runs.NEIGHBOURS)  # none was cut
    model = None if enough else saved(graph, run.method)
    if model and str(key) in model.data.movies.index:
        found = model.similar(str(key), k).to_dict("records")
    rows = (
        {
            "movie": str(row["movie"]),
            "title": lookup.title_in(row),
            "rank": row["rank"],
            "score": row["score"],
            "method": run.method,
        }
        for row in found
    )
    return Answer(rows, f"Movies like {title}, by {run.method}")
