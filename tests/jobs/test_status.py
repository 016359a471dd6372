import csv
import json

import pytest

import neorec
from neorec import NeorecError, methods
from neorec.database.ingest import rated
from tests.datasets import from_pairs, planted_tastes
from tests.jobs.scoring import rate, states, stored

DATA = planted_tastes(users=20, movies=20, per_user=5)


def test_status_follows_the_graph_from_empty_to_stale(graph, cli):
    def told():
        ended = cli("status", "--format", "json")
        return json.loads(ended.stdout), ended.stderr

    [row], advice = told()
    assert row["state"] == "empty"
    assert "neorec load" in advice

    graph.load(DATA)
    [row], advice = told()
    assert (row["state"], row["users"], row["movies"], row["ratings"]) == ("loaded", 20, 20, 100)
    assert "neorec score" in advice

    [run] = graph.score("lplus", top=3)
    [_, row], advice = told()
    assert (row["name"], row["state"], row["top"], row["run"]) == ("lplus", "scored", 3, run["run"])
    assert advice == ""

    rate(graph, "new", "1")
    [whole, row], advice = told()
    assert (whole["ratings"], row["ratings"], row["state"], row["changed"]) == (
        101,
        100,
        "stale",
        1,
    )
    assert "--changed" in advice


REMADE = """
MATCH (u:User {userId: '3'})-[r:RATED]->(m) WITH u, collect([m, properties(r)]) AS rated
DETACH DELETE u
CREATE (again:User {userId: '3'}) WITH again, rated UNWIND rated AS pair
WITH again, pair[0] AS m, pair[1] AS values CREATE (again)-[r:RATED]->(m) SET r = values
"""


def test_a_user_who_is_deleted_and_made_again_gets_each_list_back(graph, cli):
    graph.load(DATA)
    assert cli("status", "--check").returncode == 1
    graph.score(["lplus", "popular"], top=3)
    assert cli("status", "--check").returncode == 0
    graph.session.run(REMADE)
    assert [row["changed"] for row in graph.status()] == [None, 1, 1]
    assert cli("status", "--check", "--max-age", 0).returncode == 1
    assert graph.refresh("lplus")[0]["users"] == 1
    assert states(graph) == {"graph": "loaded", "lplus": "scored", "popular": "stale"}
    graph.refresh()
    assert set(states(graph).values()) == {"loaded", "scored"}
    assert len(stored(graph, "popular")["3"]) == 3


def test_the_check_fails_only_once_stale_lists_have_missed_a_full_run(graph, cli):
    graph.load(DATA)
    graph.score("lplus", top=3)
    rate(graph, "new", "1")
    assert cli("status", "--check").returncode == 0
    graph.session.run("MATCH (run:ScoreRun) SET run.finished = datetime() - duration('PT27H')")
    graph.refresh()
    assert cli("status", "--check").returncode == 0
    rate(graph, "new", "2")
    ended = cli("status", "--check")
    assert (ended.returncode, cli("status").returncode) == (1, 0)
    assert "over 26 hours: lplus" in ended.stderr


def test_a_user_who_can_have_no_list_is_not_stale(graph, cli):
    graph.load(from_pairs("a:x a:y b:x"))
    assert "Scored 1 of 2 users" in cli("score", "-m", "lplus").stderr
    assert states(graph)["lplus"] == "scored"


@pytest.mark.parametrize(
    "change",
    [
        "MATCH (m:Movie {movieId: 'unrated'}) DETACH DELETE m CREATE (:Movie {movieId: 'other'})",
        "MATCH (m:Movie {movieId: 'x'}) SET m.movieId = 'other'",
    ],
)
def test_other_movies_under_the_same_count_make_lists_stale(graph, change):
    graph.load(data := from_pairs("a:x a:y b:x", movies="unrated"))
    graph.score("lplus")
    graph.publish(neorec.fit("popular", data))
    graph.session.run(change)
    assert "movies have been" in graph.refresh("lplus")[0]["due"]
    assert states(graph) == {"graph": "loaded", "lplus": "stale", "popular": "stale"}


def test_a_published_model_goes_stale_by_the_counts(graph):
    graph.load(DATA)
    graph.publish(neorec.fit("lplus", DATA))
    assert states(graph)["lplus"] == "scored"
    rate(graph, "new", "1")
    assert states(graph)["lplus"] == "stale"


def test_a_load_that_stopped_shows_until_it_is_finished(graph, monkeypatch, cli):
    def stop(*arguments):
        assert states(graph) == {"graph": "loading"}
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(rated, "write", stop)
        graph.load(DATA)
    assert states(graph) == {"graph": "interrupted"}
    rate(graph, "0", "0")
    assert "has not finished" in cli("score", "-m", "popular").stderr
    graph.load(DATA)
    assert states(graph)["graph"] == "loaded"


def test_scores_of_a_newer_format_are_not_written_over(graph):
    graph.load(DATA)
    graph.score("popular")
    graph.session.run("MATCH (run:ScoreRun) SET run.formatVersion = 99")
    with pytest.raises(NeorecError, match="newer neorec"):
        graph.score("popular")


def test_methods_lists_every_method_with_its_parameters(cli):
    rows = {row["method"]: row for row in json.loads(cli("methods", "--format", "json").stdout)}
    assert list(rows) == list(methods.METHODS)
    assert all(row["description"] for row in rows.values())
    assert {name for name, row in rows.items() if row["default"]} == set(methods.DEFAULT_METHODS)
    assert "factors=64" in rows["bpr"]["parameters"]
    assert len(list(csv.DictReader(cli("methods", "--format", "csv").stdout.splitlines()))) == len(
        rows
    )
    assert "factors=64" in cli("methods").stdout


def test_lists_go_stale_when_other_movies_meet_the_mappings_conditions(graph):
    graph.load(DATA)
    graph.session.run("MATCH (m:Movie) SET m.inStock = true")
    with neorec.connect(mapping={"where": "inStock=true"}) as shop:
        shop.score("lplus", top=3)
    assert states(graph)["lplus"] == "scored"
    graph.session.run("MATCH (m:Movie {movieId: '1'}) SET m.inStock = false")
    assert states(graph)["lplus"] == "stale"
    assert "`where`" in graph.refresh()[0]["due"]
