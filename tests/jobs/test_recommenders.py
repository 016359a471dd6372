"""Named recommenders, each under its own mapping."""

import json
import tomllib
from pathlib import Path

import pytest

import neorec
from neorec import InvalidInput, NotFound, Recommender
from neorec.jobs import fits
from tests.datasets import planted_tastes
from tests.graph import snapshot
from tests.jobs.scoring import assert_from, score_runs, states, stored

RATINGS = planted_tastes(users=24, movies=30, per_user=6)
VIEWS = planted_tastes(seed=1, users=24, movies=30, per_user=7)
VIEWED = {"rated": "VIEWED"}
TOML = """
[methods.bpr]
epochs = 3

[recommenders.browsing]
method = "lplus"
graph = { rated = "VIEWED" }

[recommenders.small]
method = "bpr"
parameters = { factors = 4 }
"""


@pytest.fixture
def views(graph):
    """The same graph under the mapping of its second kind of relationship."""
    graph.load(RATINGS)
    graph.session.run(
        "UNWIND $pairs AS pair MATCH (u:User {userId: pair[0]}), (m:Movie {movieId: pair[1]})"
        " CREATE (u)-[:VIEWED]->(m)",
        {"pairs": VIEWS.to_frame()[["user", "movie"]].to_numpy().tolist()},
    )
    with neorec.connect(mapping=VIEWED) as views:
        yield views


def test_one_command_scores_each_under_its_own_mapping(graph, views, cli):
    Path("neorec.toml").write_text(TOML)
    assert cli("score", "-m", "lplus,browsing,small,bpr", "--top", 5).returncode == 0
    browsing = neorec.fit("browsing", views.export())
    assert_from(stored(graph, "browsing"), browsing, 5)
    assert_from(stored(graph, "lplus"), neorec.fit("lplus", RATINGS), 5)
    runs = {run["method"]: run for run in score_runs(graph)}
    assert {name for name, run in runs.items() if run["similar"]} == {"lplus", "browsing"}
    assert [json.loads(runs[name]["parameters"])["factors"] for name in ("small", "bpr")] == [4, 64]
    assert json.loads(graph.score("bpr")[0]["parameters"])["epochs"] == 3
    assert "lplus, rated=VIEWED" in cli("methods").stdout
    printed = cli("query", "top", "--print", "-p", "method=browsing").stdout
    assert ":VIEWED" in printed
    assert "'browsing' AS method" in printed

    Path("neorec.toml").unlink()  # The run knows its mapping.
    expected = list(browsing.recommend("3", 8)["movie"])
    assert [row["movie"] for row in graph.recommend("3", 8, "browsing")] == expected
    assert [row["movie"] for row in graph.query("top", userId=3, method="browsing")] == expected[:5]
    viewed = VIEWS.to_frame().query("user == '3'")["movie"]
    assert {row["movie"] for row in graph.explain("3", expected[0], "browsing")} == {*viewed, None}
    assert {row["method"] for row in graph.similar("3", method="browsing")} == {"browsing"}
    assert graph.recommend("3")[0]["method"] != "browsing"

    graph.session.run("MATCH (:User {userId: '3'})-[v:VIEWED]->() WITH v LIMIT 1 DELETE v")
    assert [name for name, state in states(graph).items() if state == "stale"] == ["browsing"]
    assert {row["method"] for row in graph.refresh() if row["users"]} == {"browsing"}
    assert cli("unscore", "-m", "browsing").returncode == 0
    assert set(states(graph)) == {"graph", "lplus", "small", "bpr"}
    with pytest.raises(NotFound, match="no method 'browsing'"):
        graph.unscore("browsing")


def test_overwriting_another_mappings_lists_is_refused_with_the_remedy(graph, views, monkeypatch):
    graph.score("lplus")
    before, model = snapshot(graph), neorec.fit("lplus", views.export())
    with monkeypatch.context() as patch:
        patch.setattr(fits, "fit", None)
        for write in lambda: views.publish(model), lambda: views.score(["popular", "lplus"]):
            with pytest.raises(InvalidInput, match="would overwrite") as refused:
                write()
    assert snapshot(graph) == before
    remedy = str(refused.value).partition("\n\n")[2]
    Path("neorec.toml").write_text(remedy)
    [name] = tomllib.loads(remedy)["recommenders"]
    graph.score(name)
    assert_from(stored(graph, name), neorec.fit(name, views.export()))


def test_replacing_the_data_leaves_other_mappings_scores_alone(graph, views):
    graph.score(["lplus", Recommender("browsing", "lplus", graph=VIEWED)])
    kept = stored(graph, "browsing")
    graph.load(RATINGS.to_frame(), replace=True)
    assert (stored(graph, "lplus"), stored(graph, "browsing")) == ({}, kept)
    assert graph.saved_model("browsing") is not None


def test_a_run_of_format_1_is_served_and_replaced(graph, views):
    views.score("lplus")
    graph.session.run(
        "MATCH (run:ScoreRun) SET run.formatVersion = 1, run.scope = '(:User)-->(:Movie)'"
        " REMOVE run.graph, run.algorithm"
    )
    assert states(views)["lplus"] == "scored"
    assert len(views.recommend("3")) == 10
    [run] = views.score("lplus")
    assert score_runs(graph) == [run]
