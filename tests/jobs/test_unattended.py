"""Runs that nobody watches: refusals, rollback, and what they report."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import neorec
from neorec import InvalidInput, NotFound
from neorec.jobs import publish
from neorec.methods.method import Method
from neorec.methods.model import Model
from tests.datasets import planted_tastes
from tests.graph import snapshot
from tests.jobs.scoring import assert_same, rate, score_runs, states, stored

DATA = planted_tastes(users=40, movies=40, per_user=8)
LOSE_MOST = "MATCH (u)-[r:RATED]->() WHERE toInteger(u.userId) > 2 DELETE r"


@pytest.fixture
def scored(graph):
    graph.load(DATA)
    graph.score(["lplus", "popular"], top=4)
    return graph


def test_lost_data_is_refused_and_a_forced_run_can_be_rolled_back(scored, cli):
    good = {kind: stored(scored, "lplus", kind) for kind in ("SCORE", "SIMILAR")}
    [first, _] = score_runs(scored)
    scored.session.run(LOSE_MOST)
    before = snapshot(scored)
    for arguments in ["-m", "lplus"], ["--changed"]:
        ended = cli("score", *arguments)
        assert ended.returncode == 1
        assert re.search("24 ratings, and had 320.*--force", ended.stderr)
    assert snapshot(scored) == before

    assert "Scored 3 of 40 users" in cli("score", "-m", "lplus", "--force").stderr
    assert cli("rollback").returncode == 1  # Nobody confirms.
    assert first["run"] in cli("rollback", "--yes").stderr
    for kind, lists in good.items():
        assert_same(stored(scored, "lplus", kind), lists)
    assert [run["status"] for run in score_runs(scored)] == ["complete"] * 2
    assert len(scored.saved_model("lplus").data.ratings) == 320
    with pytest.raises(InvalidInput, match="force=True"):
        scored.score("lplus")
    with pytest.raises(NotFound, match="no earlier run of lplus"):
        scored.rollback()


def test_a_rollback_keeps_nothing_of_the_bad_run_and_knows_whom_to_refresh(scored):
    rate(scored, "0", stored(scored, "lplus")["0"][0][0])
    scored.refresh()
    rate(scored, "late", "1")
    scored.score(["popular", "lplus"], top=6)
    restored = scored.rollback()
    assert sorted(run["method"] for run in restored) == ["lplus", "popular"]
    assert "late" not in stored(scored, "lplus")
    assert stored(scored, "popular", "SIMILAR") == {}
    assert [row["users"] for row in scored.refresh()] == [2, 2]
    assert set(states(scored).values()) == {"loaded", "scored"}


def test_a_rollback_keeps_the_conditions_of_the_run_that_it_restores(scored):
    scored.session.run("MATCH (m:Movie) SET m.price = toInteger(m.movieId)")
    with neorec.connect(mapping={"where": "price<20"}) as shop:
        shop.score("lplus", top=3)
    cheap = stored(scored, "lplus")
    scored.score("lplus", top=3)
    scored.rollback()
    assert_same(stored(scored, "lplus"), cheap)


def test_a_rollback_undoes_a_run_that_stopped_midway(scored, monkeypatch):
    good = stored(scored, "lplus")
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr("neorec.database.scores.lists.neighbours", None)
        scored.score("lplus", top=2)
    scored.rollback()
    assert_same(stored(scored, "lplus"), good)
    assert states(scored)["lplus"] == "scored"


def test_as_many_ratings_that_teach_nothing_are_refused(graph):
    graph.load(planted_tastes(users=200, movies=80, per_user=12))
    [run] = graph.score("ease", top=1, similar=False)
    assert run["quality"] > 2 * run["popularQuality"] > 0
    rate(graph, "0", "79")
    graph.score("ease", top=1, similar=False)
    graph.session.run(
        "MATCH (u)-[r:RATED]->() DELETE r WITH DISTINCT u UNWIND $drawn[toInteger(u.userId)] AS id"
        " MATCH (m:Movie {movieId: toString(id)}) CREATE (u)-[:RATED {rating: 4.0}]->(m)",
        {"drawn": np.random.default_rng(0).random((200, 80)).argsort()[:, :12].tolist()},
    )
    before = snapshot(graph)
    with pytest.raises(InvalidInput, match="nDCG@10 on held-out ratings fell"):
        graph.score("ease")
    assert snapshot(graph) == before
    assert graph.score("ease", top=1, similar=False, force=True)[0]["quality"] < run["quality"] / 2


@dataclass(frozen=True, eq=False)
class Table(Model, stored_as="test table"):
    values: np.ndarray

    def scores(self, histories):
        return self.values[histories.row]


@pytest.mark.parametrize("broken", [np.s_[:, 5], np.s_[7, :]], ids=["a movie", "a user"])
def test_a_model_that_gives_nan_never_completes(graph, monkeypatch, broken):
    @dataclass(frozen=True)
    class Broken(Method):
        name = "broken"

        def fit(self, data, shared):
            values = np.ones((40, 40))
            values[broken] = np.nan
            return Table(values)

    monkeypatch.setattr(publish, "PROBED", 2)
    graph.load(DATA)
    with pytest.raises(InvalidInput, match="not a number"):
        graph.score(Broken(), force=True)
    assert "complete" not in [run["status"] for run in score_runs(graph)]


def test_a_run_under_cron(scored, cli):
    Path("nightly.toml").write_text('[recommenders.nightly]\nmethod = "cosine"\n')
    ended = cli(
        "score", "-m", "nightly", "--top", 3, "--config", "nightly.toml", "--format", "json"
    )
    [row] = json.loads(ended.stdout)
    assert (row["method"], row["status"], row["lists"]) == ("nightly", "complete", 40)
    for line in ended.stderr.splitlines():
        assert re.match(rf"\d{{4}}-\d\d-\d\dT[\d:]+[+-][\d:]+ {row['run']} ", line)
    assert "up to 120 SCORE and 800 SIMILAR" in ended.stderr
    assert "no method 'nightly'" in cli("score", "-m", "nightly").stderr
    assert "no configuration file" in cli("--config=absent.toml", "status").stderr
    assert json.loads(cli("score", "--changed", "--format", "json").stdout)[0]["users"] == 0


def test_no_similar_writes_none_and_removes_the_earlier(scored, cli):
    assert stored(scored, "lplus", "SIMILAR")
    assert "and 0 SIMILAR" in cli("score", "-m", "lplus", "--no-similar").stderr
    assert stored(scored, "lplus", "SIMILAR") == {}
    assert [run["status"] for run in score_runs(scored)] == ["complete"] * 2
    assert len(scored.similar("1", 3, "lplus")) == 3
