"""Loading and exporting: the usual ways beside neorec's, and the floor that the server sets.

Every loader starts from an empty graph that has its constraints (`reset`), and writes the same
users, movies, genres and ratings. Peers get the Rust driver extension too. `check_loaded` and
`check_exported` confirm that results agree.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from neorec.engine.dataset import Dataset
from neorec.store.graph import Graph

BATCH = 10_000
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


USERS = "MERGE (u:User {userId: row.userId}) SET u += row"
MOVIES = "MERGE (m:Movie {movieId: row.movieId}) SET m += row, m.year = toInteger(row.year)"
GENRES = """
    MATCH (m:Movie {movieId: row.movie})
    MERGE (g:Genre {name: row.name})
    MERGE (m)-[:IN_GENRE]->(g)"""
RATINGS = """
    MATCH (u:User {userId: row.user})
    MATCH (m:Movie {movieId: row.movie})
"""
VALUES = "{rating: toFloat(row.rating), timestamp: toInteger(row.timestamp)}"
RATE = {
    "CREATE": f"CREATE (u)-[:RATED {VALUES}]->(m)",
    "MERGE": f"MERGE (u)-[r:RATED]->(m) SET r = {VALUES}",
}


def _statements(verb: str) -> dict[str, str]:
    return {"users": USERS, "movies": MOVIES, "genres": GENRES, "ratings": RATINGS + RATE[verb]}


def load_csv(graph: Graph, verb: str = "CREATE") -> None:
    """LOAD CSV of `write_csv`'s files. CREATE is the faster; only MERGE is safe to run twice."""
    for name, statement in _statements(verb).items():
        graph.session.run(
            f"LOAD CSV WITH HEADERS FROM 'file:///{name}.csv' AS row "
            f"CALL (row) {{ {statement} }} IN TRANSACTIONS OF {BATCH} ROWS"
        )


def load_unwind_merge(graph: Graph, frames: dict[str, pd.DataFrame]) -> None:
    """Batches of rows through the driver. `frames` are the data's `tables`."""
    for name, statement in _statements("MERGE").items():
        for start in range(0, len(frames[name]), BATCH):
            batch = frames[name].iloc[start : start + BATCH]
            if batch.isna().any(axis=None):
                batch = batch.astype(object).where(batch.notna(), None)
            rows = batch.to_dict("records")
            graph.session.run(f"UNWIND $rows AS row {statement}", {"rows": rows})


def load_neorec(graph: Graph, data: Dataset) -> None:
    graph.load(data)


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
    columns = ["u.userId AS user", "m.movieId AS movie"]
    columns += ["r.rating AS rating"] * ratings + ["r.timestamp AS timestamp"] * timestamps
    database = graph.session.address.database
    with graph.session.driver.session(database=database, fetch_size=-1) as session:
        result = session.run(f"MATCH (u:User)-[r:RATED]->(m:Movie) RETURN {', '.join(columns)}")
        return result.to_df()


def export_neorec(graph: Graph, ratings: bool = True, timestamps: bool = True) -> Dataset:
    return graph.export(ratings=ratings, timestamps=timestamps)


def export_floor(graph: Graph, ratings: bool = True, timestamps: bool = True) -> int:
    """The server reads the same relationships and values, and sends only their number."""
    sums = ["count(*) AS ratings", "max(id(m))"]
    sums += ["sum(r.rating)"] * ratings + ["sum(r.timestamp)"] * timestamps
    cypher = f"MATCH (u:User)-[r:RATED]->(m) RETURN {', '.join(sums)}"
    return graph.session.run(cypher)[0]["ratings"]


def check_size(graph: Graph, data: Dataset) -> None:
    size = graph.session.read("graph-size")[0]
    assert list(size.values()) == [len(data.users), len(data.movies), len(data.ratings)], size


def check_loaded(graph: Graph, data: Dataset) -> None:
    """The graph holds `data`: its ratings, titles and genres."""
    check_size(graph, data)
    found, wanted = tables(exported := graph.export()), tables(data)
    for name in "ratings", "genres":
        pd.testing.assert_frame_equal(found[name], wanted[name])
    np.testing.assert_array_equal(exported.titles, data.titles)


def check_exported(rows: pd.DataFrame, data: Dataset) -> None:
    """`export_rows` and `export_neorec` read the same."""
    pd.testing.assert_frame_equal(Dataset.from_tables(rows).to_frame(), data.to_frame())
