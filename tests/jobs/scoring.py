"""Reading back what a run wrote, and what it should have written."""

from collections import defaultdict
from functools import partial

import pytest

close = partial(pytest.approx, rel=1e-5, abs=1e-6)  # Some models score in single precision.


def stored(graph, method, kind="SCORE"):
    """Each owner's list by neorec, as (movie, properties) in order of rank."""
    names = graph.session.mapping
    owner_key = names.user_key if kind == "SCORE" else names.movie_key
    rows = graph.session.run(
        f"MATCH (owner)-[s:{kind} {{method: $method}}]->(movie) WHERE s.run STARTS WITH 'neorec-'"
        " RETURN owner[$owner] AS owner, movie[$movie] AS movie, properties(s) AS s"
        " ORDER BY s.rank",
        {"method": method, "owner": owner_key, "movie": names.movie_key},
    )
    lists = defaultdict(list)
    for row in rows:
        lists[str(row["owner"])].append((str(row["movie"]), row["s"]))
    return dict(lists)


def assert_whole(lists, length_by_run):
    """Each list comes from one run, and has all of that run's ranks and no movie twice."""
    for entries in lists.values():
        [run] = {s["run"] for _, s in entries}
        assert [s["rank"] for _, s in entries] == list(range(1, length_by_run[run] + 1))
        assert len({movie for movie, _ in entries}) == len(entries)


def assert_same(lists, expected):
    """The same lists, whichever run wrote them."""
    assert lists.keys() == expected.keys()
    for owner, entries in lists.items():
        assert [movie for movie, _ in entries] == [movie for movie, _ in expected[owner]]
        for (_, s), (_, other) in zip(entries, expected[owner], strict=True):
            assert s.keys() == other.keys()
            assert (s["rank"], s.get("because")) == (other["rank"], other.get("because"))
            assert s["score"] == close(other["score"])
            assert s.get("contributions", []) == close(other.get("contributions", []))


def assert_from(lists, model, top=20):
    """The lists are what the model itself recommends to its users."""
    table = model.recommend(k=top)
    table = table[table["method"] == model.name]
    assert lists.keys() == set(table["user"])
    for user, rows in table.groupby("user"):
        assert [movie for movie, _ in lists[user]] == list(rows["movie"])
        assert [s["rank"] for _, s in lists[user]] == list(rows["rank"])
        assert [s["score"] for _, s in lists[user]] == close(list(rows["score"]))
        assert [list(map(str, s["because"])) for _, s in lists[user]] == list(rows["because"])


def score_runs(graph):
    rows = graph.session.run("MATCH (r:ScoreRun) RETURN r ORDER BY r.started, r.method")
    return [row["r"] for row in rows]


def states(graph):
    return {row["name"]: row["state"] for row in graph.status()}


def rate(graph, user, movie, rating=5.0):
    graph.session.run(
        "MERGE (u:User {userId: $user}) MERGE (m:Movie {movieId: $movie})"
        " MERGE (u)-[r:RATED]->(m) SET r.rating = $rating",
        {"user": user, "movie": movie, "rating": rating},
    )
