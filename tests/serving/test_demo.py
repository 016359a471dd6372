"""`neorec demo`."""

import pytest

from tests.datasets import planted_tastes
from tests.graph import snapshot

COUNTS = "MATCH ()-[r]->() RETURN type(r) AS type, count(*) AS count ORDER BY type"


def test_a_second_run_shows_the_same_and_adds_nothing(demo, cli, neo4j_server):
    counts, offers = demo.session.run(COUNTS), demo.recommend("42", 5)
    ended = cli("demo")
    assert ended.returncode == 0, ended.stderr
    assert demo.session.run(COUNTS) == counts
    assert "generated viewers" in ended.stderr
    assert "What user 42 likes best" in ended.stdout
    assert all(row["title"] in ended.stdout for row in offers)
    assert f"Why {offers[0]['title']}" in ended.stdout
    assert "Neo4j Browser" in ended.stdout
    assert "neorec serve" in ended.stdout
    assert neo4j_server.password not in ended.stdout + ended.stderr


@pytest.mark.parametrize("other", ["a node", "a load"])
def test_a_database_with_other_data_is_left_alone(graph, cli, other):
    if other == "a node":
        graph.session.run("CREATE (:Invoice {total: 12})")
    else:
        graph.load(planted_tastes(users=4))
    before = snapshot(graph)
    ended = cli("demo")
    assert ended.returncode == 1
    assert "holds other data" in ended.stderr
    assert snapshot(graph) == before


def test_a_source_of_ones_own(graph, cli, tmp_path):
    frame = planted_tastes(users=20, movies=30, per_user=6).to_frame()
    frame.to_csv(tmp_path / "ratings.csv", index=False)
    ended = cli("demo", "ratings.csv")
    assert ended.returncode == 0, ended.stderr
    assert "Recommended for user" in ended.stdout
