"""What one would write without neorec, at its best. Nothing here imports neorec."""

import neo4j
import numpy as np
from scipy import linalg, sparse

TOP = 20
BATCH = 10_000
SCORES_PER_BATCH = 5_000

EXPORT = "MATCH (u:User)-[r:RATED]->(m:Movie) RETURN u.userId AS user, m.movieId AS movie{values}"
CO_RATING = """
MATCH (me:User {userId: $user})-[:RATED]->()<-[:RATED]-(other)
WITH me, other, count(*) AS shared
MATCH (other)-[:RATED]->(movie)
WITH me, movie, sum(shared) AS votes WHERE NOT (me)-[:RATED]->(movie)
RETURN movie.title AS title, votes ORDER BY votes DESC LIMIT 10
"""
MERGE = """
UNWIND $rows AS row
MATCH (user:User {userId: row.user})
MATCH (movie:Movie {movieId: row.movie})
MERGE (user)-[s:SCORE {method: $method}]->(movie)
SET s.run = $run, s.rank = row.rank, s.score = row.score, s.because = row.because,
    s.contributions = row.contributions
"""
REMOVE_STALE = """
MATCH ()-[s:SCORE {method: $method}]->() WHERE s.run <> $run
CALL (s) { DELETE s } IN TRANSACTIONS OF 10000 ROWS
"""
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


def load_statements(verb: str) -> dict[str, str]:
    return {"users": USERS, "movies": MOVIES, "genres": GENRES, "ratings": RATINGS + RATE[verb]}


def load_csv(session: neo4j.Session) -> None:
    """LOAD CSV from the import folder, with CREATE: the fastest form, if not safe to run twice."""
    for name, statement in load_statements("CREATE").items():
        session.run(
            f"LOAD CSV WITH HEADERS FROM 'file:///{name}.csv' AS row "
            f"CALL (row) {{ {statement} }} IN TRANSACTIONS OF {BATCH} ROWS"
        ).consume()


def merge_scores(session: neo4j.Session, method: str, run: str, rows: list[dict]) -> None:
    """Batched UNWIND and MERGE on indexed keys, then removal of the stale.

    It has one writer, since two that share movies deadlock. It keeps no list whole meanwhile.
    """
    names = {"method": method, "run": run}
    for start in range(0, len(rows), SCORES_PER_BATCH):
        session.run(MERGE, names, rows=rows[start : start + SCORES_PER_BATCH]).consume()
    session.run(REMOVE_STALE, names).consume()


def dense_laplacian(edges: sparse.csr_array) -> np.ndarray:
    """Of the movies, then the rows of `edges`."""
    laplacian = (-sparse.block_array([[None, edges.T], [edges, None]])).toarray(order="F")
    np.fill_diagonal(laplacian, -laplacian.sum(axis=0))
    return laplacian


def by_cholesky(laplacian: np.ndarray) -> np.ndarray:
    """The lower triangle of a connected graph's L+, by LAPACK and in place."""
    laplacian += 1 / len(laplacian)
    inverse = lapack_inverse(laplacian)
    inverse -= 1 / len(laplacian)
    return inverse


def lapack_inverse(matrix: np.ndarray) -> np.ndarray:
    factor, failed = linalg.lapack.dpotrf(matrix, lower=True, clean=False, overwrite_a=True)
    assert not failed
    return linalg.lapack.dpotri(factor, lower=True, overwrite_c=True)[0]


def top_unseen(scores: np.ndarray, seen: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Each row's best columns and their scores."""
    scores = np.array(scores, order="C")
    scores[seen.nonzero()] = -np.inf
    best = np.argpartition(scores, -TOP, axis=1)[:, -TOP:]
    best = np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1)), 1)
    return best, np.take_along_axis(scores, best, 1)
