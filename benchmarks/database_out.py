"""Write-back over earlier scores: neorec, the usual way, and the least that the server must do.

    case = prepare(graph, data)        # the graph already holds `data`
    for contender in ours, peer, floor:
        reset(graph, case)             # not timed
        contender(graph, case)         # timed
    check(graph, case)

All three start from lists that are already ranked, so only the writing is timed.
"""

from dataclasses import dataclass

import numpy as np

import neorec
from benchmarks.baselines import TOP, merge_scores
from neorec.data.dataset import Dataset
from neorec.database.scores import lists, runs
from neorec.database.scores.lists import Block
from neorec.graph import Graph

NEW_RATINGS = 0.02

TOUCH = """
MATCH (user:User)
CALL (user) {
  MATCH (user)-[s:SCORE {method: $method}]->()
  SET s.run = $run, s.score = rand(), s.contributions = [rand(), rand(), rand()]
} IN TRANSACTIONS OF 128 ROWS
"""
WRITTEN = """
MATCH (user:User)-[s:SCORE {method: $method}]->(movie:Movie)
RETURN user.userId AS user, movie.movieId AS movie, s.rank AS rank, s.score AS score,
       s.because AS because, s.contributions AS contributions
ORDER BY user, rank
"""


@dataclass(frozen=True)
class Case:
    """One method's lists, before and after some new ratings."""

    method: str
    before: Block
    after: Block


def prepare(graph: Graph, data: Dataset, method: str = "lplus") -> Case:
    """The earlier lists come from a fit that lacks a random 2% of the ratings.

    The graph gets the other methods' scores too, as it has after a plain `neorec score`.
    """
    earlier = data.where(np.random.default_rng(0).random(len(data.ratings)) >= NEW_RATINGS)
    users = np.arange(len(data.users))
    before, after = (lists.scores(neorec.fit(method, x), users, TOP) for x in (earlier, data))
    for other in sorted({"blend", "lplus", "commute", "bpr"} - {method}):
        _write(graph, other, before)
    return Case(method, before, after)


def reset(graph: Graph, case: Case) -> None:
    _write(graph, case.method, case.before)


def ours(graph: Graph, case: Case) -> None:
    """What `neorec score` does with a method's ranked lists, the lock and the ScoreRun included."""
    _write(graph, case.method, case.after)


def peer(graph: Graph, case: Case) -> None:
    with graph.session.connection() as connection:
        merge_scores(connection, case.method, runs.new_id(), _rows(case.after))


def floor(graph: Graph, case: Case) -> None:
    """One writer sets the three properties that change on every SCORE. Nothing is sent, looked up,
    created or deleted, so the result is no valid list."""
    graph.session.run(TOUCH, {"method": case.method, "run": runs.new_id()})


def check(graph: Graph, case: Case) -> None:
    """Both contenders leave exactly the new lists."""
    expected = sorted(_rows(case.after), key=lambda row: (row["user"], row["rank"]))
    for contender in ours, peer:
        reset(graph, case)
        contender(graph, case)
        if graph.session.run(WRITTEN, {"method": case.method}) != expected:
            raise AssertionError(f"{contender.__name__} wrote other lists than the model's")


def _write(graph: Graph, method: str, block: Block) -> None:
    session, run = graph.session, runs.new_id()
    names = {"run": run, "method": method}
    with runs.writing(session, "score"):
        session.write(
            "runs/begin",
            runs=[
                names
                | {
                    "scope": session.mapping.scope,
                    "formatVersion": runs.FORMAT_VERSION,
                    "similar": False,
                }
            ],
        )
        found = lists.write(session, run, method, block, lambda steps: None)
        session.write(
            "runs/complete", users=found, movies=0, scopes=runs.scopes(session.mapping), **names
        )


def _rows(block: Block) -> list[dict]:
    top, reasons = block.lists, block.reasons
    assert reasons is not None
    columns = zip(
        block.owners[block.positions[top.owner]].tolist(),
        block.movies[top.movie].tolist(),
        top.rank.tolist(),
        top.value.tolist(),
        reasons.split(block.movies[reasons.movie]),
        reasons.split(reasons.value),
        strict=True,
    )
    return [
        {"user": u, "movie": m, "rank": k, "score": s, "because": b, "contributions": c}
        for u, m, k, s, b, c in columns
    ]
