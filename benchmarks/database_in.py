"""Loading and exporting: the usual ways beside neorec's, and the floor that the server sets.

Every loader starts from an empty graph that has its constraints (`reset`), and writes the same
users, movies, genres and ratings. Peers get the Rust driver extension too. `check_loaded` and
`check_exported` confirm that results agree.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.baselines import BATCH, EXPORT, load_statements
from neorec.data.dataset import Dataset
from neorec.graph import Graph

KEYS = {"User": "userId", "Movie": "movieId", "Genre": "name"}


def reset(graph: Graph) -> None:
    """Delete everything in the database, which must be one kept for benchmarks."""
    run = graph.session.run
    run("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 20000 ROWS")
    run("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 20000 ROWS")
    for label, key in KEYS.items():
        run(f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:{label}) REQUIRE n.{key} IS UNIQUE")


def tables(data: Dataset) -> dict[str, pd.DataFrame]:
    """The peers' input, which is made before the clock starts."""
    ratings = data.to_frame()
    if "timestamp" in ratings:
        ratings["timestamp"] = ratings["timestamp"].round().astype("Int64")
    genres = pd.DataFrame({"movie": [], "name": []})
    if links := data.links.get("genre"):
        movie, name = links.matrix.nonzero()
        genres = pd.DataFrame({"movie": data.movies[movie], "name": links.names[name]})
    return {
        "users": data.user_table.reset_index(names="userId"),
        "movies": data.movie_table.reset_index(names="movieId"),
        "genres": genres,
        "ratings": ratings,
    }


def write_csv(data: Dataset, import_folder: Path) -> None:
    """The files for `load_csv`, in the server's import folder (`Server.folder / "import"`)."""
    for name, table in tables(data).items():
        table.to_csv(import_folder / f"{name}.csv", index=False)


def load_unwind_merge(graph: Graph, frames: dict[str, pd.DataFrame]) -> None:
    """Batches of rows through the driver. `frames` are the data's `tables`."""
    for name, statement in load_statements("MERGE").items():
        for start in range(0, len(frames[name]), BATCH):
            batch = frames[name].iloc[start : start + BATCH]
            if batch.isna().any(axis=None):
                batch = batch.astype(object).where(batch.notna(), None)
            rows = batch.to_dict("records")
            graph.session.run(f"UNWIND $rows AS row {statement}", {"rows": rows})


def load_floor(graph: Graph, data: Dataset) -> None:
    """As many nodes and ratings, made up by the server itself in one stream of transactions.

    Nothing crosses the wire and nothing is looked up. neorec can beat this only by writing on
    several cores. Check it with `check_size`.
    """
    ratings = data.ratings
    movies = "UNWIND range(1, $movies) AS i CREATE (:Movie {movieId: toString(i)})"
    graph.session.run(movies, {"movies": len(data.movies)})
    graph.session.run(
        """
        MATCH (m:Movie) WITH collect(m) AS movies
        UNWIND range(0, $users - 1) AS i
        CALL (movies, i) {
          CREATE (u:User {userId: toString(i)})
          WITH u UNWIND range(i * $ratings / $users, (i + 1) * $ratings / $users - 1) AS j
          WITH u, movies[j % $movies] AS m
          CREATE (u)-[:RATED {rating: $rating, timestamp: $timestamp}]->(m)
        } IN TRANSACTIONS OF $rows ROWS
        """,
        {
            "users": len(data.users),
            "movies": len(data.movies),
            "ratings": len(ratings),
            "rating": None if ratings.rating is None else 4.0,
            "timestamp": None if ratings.timestamp is None else 10**9,
            "rows": max(1, 2 * BATCH * len(data.users) // len(ratings)),
        },
    )


def export_rows(graph: Graph, ratings: bool = True, timestamps: bool = True) -> pd.DataFrame:
    """One row per relationship into pandas, fetched in one go."""
    values = ", r.rating AS rating" * ratings + ", r.timestamp AS timestamp" * timestamps
    database = graph.session.address.database
    with graph.session.driver.session(database=database, fetch_size=-1) as session:
        return session.run(EXPORT.format(values=values)).to_df()


def export_floor(graph: Graph, ratings: bool = True, timestamps: bool = True) -> int:
    """The server reads the same relationships and values, and sends only their number."""
    sums = ["count(*) AS ratings", "max(id(m))"]
    sums += ["sum(r.rating)"] * ratings + ["sum(r.timestamp)"] * timestamps
    cypher = f"MATCH (u:User)-[r:RATED]->(m) RETURN {', '.join(sums)}"
    return graph.session.run(cypher)[0]["ratings"]


def check_size(graph: Graph, data: Dataset) -> None:
    size = graph.session.read("graph/size")[0]
    assert list(size.values()) == [len(data.users), len(data.movies), len(data.ratings)], size


def check_loaded(graph: Graph, data: Dataset) -> None:
    """The graph holds `data`: its ratings, titles and genres."""
    check_size(graph, data)
    found, wanted = tables(exported := graph.export()), tables(data)
    for name in "ratings", "genres":
        pd.testing.assert_frame_equal(found[name], wanted[name])
    np.testing.assert_array_equal(exported.titles, data.titles)


def check_exported(rows: pd.DataFrame, data: Dataset) -> None:
    """`export_rows` and `Graph.export` read the same."""
    pd.testing.assert_frame_equal(Dataset.from_tables(rows).to_frame(), data.to_frame())
