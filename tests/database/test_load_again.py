"""A load on top of what is there: edits, the demo, and users who are known."""

from pathlib import Path

import pandas as pd
import pytest

import neorec
from neorec import Dataset, InvalidInput
from neorec.jobs import load
from tests.datasets import from_pairs
from tests.graph import snapshot

RATINGS = [("a", "x", 4.1), ("a", "y", 2.0), ("b", "x", 3.0)]
EDIT = """
MATCH (:User {userId: 'a'})-[r:RATED]->(x:Movie {movieId: 'x'})
SET r.rating = 1.0, x.title = 'Mine' REMOVE x.year
"""
STATE = """
MATCH (u)-[r:RATED]->(m)
RETURN [u.userId, m.movieId, r.rating, m.title, m.year] AS row ORDER BY u.userId, m.movieId
"""


def data(ratings, titles=("X", "Y")):
    movies = pd.DataFrame({"movie": ["x", "y"], "title": titles, "year": 1990})
    table = pd.DataFrame(ratings, columns=["user", "movie", "rating"])
    return Dataset.from_tables(table, movies, scale="1..5")


def state(graph):
    return [tuple(row["row"]) for row in graph.session.run(STATE)]


def test_edits_outlive_the_same_file_a_longer_one_and_a_replace(graph):
    graph.load(data(RATINGS))
    graph.session.run(EDIT)
    edited = state(graph)
    tallies = graph.load(data(RATINGS)).tallies
    assert (tallies["ratings"].kept, tallies["movies"].kept, state(graph)) == (1, 1, edited)

    corrected = [RATINGS[0], ("a", "y", 5.0), RATINGS[2], ("b", "y", 3.0)]
    for _ in range(2):
        graph.load(data(corrected, ("X", "Y, corrected")), add=True)
    assert state(graph)[:2] == [
        ("a", "x", 1.0, "Mine", None),
        ("a", "y", 5.0, "Y, corrected", 1990),
    ]

    graph.load(from_pairs("new:n"), replace=True)
    assert state(graph) == [("a", "x", 1.0, "Mine", None), ("new", "n", None, None, None)]
    assert not graph.session.run("MATCH (n) WHERE n.userId = 'b' OR n.movieId = 'y' RETURN n")


def test_stars_given_to_what_was_loaded_without_any_are_an_edit(graph):
    graph.load(from_pairs("a:x a:y"))
    graph.session.run("MATCH ()-[r:RATED]->(:Movie {movieId: 'x'}) SET r.rating = 1.0")
    graph.load(from_pairs("new:n"), replace=True)
    assert [row[:3] for row in state(graph)] == [("a", "x", 1.0), ("new", "n", None)]


def test_the_same_file_reverts_no_edit_to_what_had_the_marks_of_format_1(graph):
    graph.load(data(RATINGS))
    graph.session.run(
        "MATCH (m:Movie)<-[r]-() SET r.neorec = true, m.neorec = ['movieId', 'title']"
    )
    graph.session.run(EDIT)
    graph.load(data(RATINGS))
    assert state(graph)[0][2:4] == (1.0, "Mine")
    graph.load(from_pairs("new:n"), replace=True)
    assert len(state(graph)) == 1


def test_replace_asks_only_if_there_is_something_to_delete(graph, cli):
    Path("first.csv").write_text("user,movie\na,x\nb,x\n")
    Path("more.csv").write_text("user,movie\na,y\na,z\nc,y\n")
    first = cli("load", "first.csv", "--replace")
    assert (first.returncode, "0 of the ratings went to users who" in first.stderr) == (0, True)
    assert "2 of the ratings went to users who" in cli("load", "more.csv").stderr


def test_the_demo_is_never_mixed_with_other_data(graph):
    demo, other = neorec.read("demo"), from_pairs("42:new")
    assert load._digest(demo) in load.DEMO
    graph.load(other)
    with pytest.raises(InvalidInput, match="holds other data"):
        graph.load(demo, add=True)
    graph.load(demo, replace=True)
    sizes = graph.status()
    with pytest.raises(InvalidInput, match="holds the demo"):
        graph.load(other, add=True)
    assert graph.status() == sizes
    graph.load(other, replace=True)
    graph.session.run("CREATE (:User {userId: '7'})")
    before = snapshot(graph)
    with pytest.raises(InvalidInput, match="holds other data"):
        graph.load(demo, replace=True)
    assert snapshot(graph) == before
