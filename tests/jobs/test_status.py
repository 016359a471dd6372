import csv
import json

import pytest

import neorec
from neorec import NeorecError, methods
from neorec.database.ingest import rated
from tests.datasets import planted_tastes
from tests.jobs.scoring import rate, states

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
