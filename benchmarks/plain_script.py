"""The whole job without neorec, from the other benchmarks' baselines.

    python -m benchmarks.plain_script ML_1M_FOLDER IMPORT_FOLDER

It reads the connection from NEO4J_URI, NEO4J_USERNAME and NEO4J_PASSWORD.
"""

import os
import sys
from io import StringIO
from pathlib import Path

import neo4j
import numpy as np
import pandas as pd
from implicit.cpu.bpr import BayesianPersonalizedRanking
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.baselines import (
    EXPORT,
    TOP,
    by_cholesky,
    dense_laplacian,
    load_csv,
    merge_scores,
    top_unseen,
)


def write_files(folder: Path, imports: Path) -> None:
    def read(name: str, *columns: str) -> pd.DataFrame:
        text = (folder / name).read_text("latin-1").replace("::", "\t")
        table = pd.read_table(StringIO(text), header=None, quoting=3)
        return table.set_axis(columns[: table.shape[1]], axis=1)

    movies = read("movies.dat", "movieId", "title", "genres")
    movies["year"] = movies["title"].str.extract(r"\((\d{4})\)\s*$")
    genres = pd.DataFrame({"movie": movies["movieId"], "name": movies.pop("genres").str.split("|")})
    tables = {
        "users": read("users.dat", "userId", "gender", "age", "occupation", "zip"),
        "movies": movies,
        "genres": genres.explode("name"),
        "ratings": read("ratings.dat", "user", "movie", "rating", "timestamp"),
    }
    for name, table in tables.items():
        table.to_csv(imports / f"{name}.csv", index=False)


def rows_of(lists, affinity, edges, users, movies) -> list[dict]:
    """Each user's list, with the three movies behind each entry."""
    rows = []
    for u, (best, scores) in enumerate(zip(*lists, strict=True)):
        seen = edges.indices[edges.indptr[u] : edges.indptr[u + 1]]
        amounts = affinity[np.ix_(best, seen)] / len(seen)
        order = np.argsort(-amounts, axis=1)[:, :3]
        because, shares = (
            movies[seen[order]].tolist(),
            np.take_along_axis(amounts, order, 1).tolist(),
        )
        rows += [
            {"user": users[u], "movie": m, "rank": k, "score": s, "because": b, "contributions": c}
            for k, m, s, b, c in zip(
                range(1, TOP + 1), movies[best], scores.tolist(), because, shares, strict=True
            )
        ]
    return rows


def main(folder: Path, imports: Path) -> None:
    login = os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"]
    driver = neo4j.GraphDatabase.driver(os.environ["NEO4J_URI"], auth=login)
    with driver, driver.session(fetch_size=-1) as session:
        write_files(folder, imports)
        load_csv(session)
        rated = session.run(EXPORT.format(values="")).to_df()
        genres = session.run("MATCH (m)-[:IN_GENRE]->(g) RETURN g.name AS user, m.movieId AS movie")
        both = pd.concat([rated, genres.to_df()])
        (row, users), (column, movies) = (pd.factorize(both[x].to_numpy()) for x in both)
        graph = sparse.csr_array((np.ones(len(both)), (row, column)))
        edges, m = graph[: rated["user"].nunique()], len(movies)

        inverse = by_cholesky(dense_laplacian(graph))
        diagonal, lplus = np.diag(inverse), inverse[m : m + edges.shape[0], :m]
        commute = 2 * graph.nnz * (2 * lplus - diagonal[:m] - diagonal[m:][: len(lplus), None])
        among_movies = np.tril(inverse[:m, :m]) + np.tril(inverse[:m, :m], -1).T
        with threadpool_limits(1, "blas"):
            seen, bpr = sparse.csr_matrix(edges, dtype=np.float32), BayesianPersonalizedRanking(64)
            bpr.fit(seen, show_progress=False)
            by_bpr = bpr.recommend(np.arange(len(lplus)), seen, N=TOP)
        for method, lists, affinity in (
            ("lplus", top_unseen(lplus, edges), among_movies),
            ("commute", top_unseen(commute, edges), among_movies),
            ("bpr", by_bpr, bpr.item_factors @ bpr.item_factors.T),
        ):
            merge_scores(session, method, "plain", rows_of(lists, affinity, edges, users, movies))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
