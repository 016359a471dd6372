import json
import math

import pytest

import neorec
from neorec import NeorecError, disk
from neorec.database.scores import lists as writer
from neorec.database.session import Session
from tests.datasets import from_pairs, planted_tastes
from tests.graph import snapshot
from tests.jobs.scoring import assert_from, score_runs, stored

DATA = planted_tastes(users=40, movies=40, per_user=8)


@pytest.fixture
def loaded(graph):
    graph.load(DATA)
    return graph


def saved_runs():
    return sorted(folder.parent.name for folder in disk.home().glob("models/*/*/*"))


@pytest.mark.parametrize("method", ["lplus", "bpr"])
def test_a_models_lists_reasons_and_neighbours_are_written(loaded, method, monkeypatch):
    monkeypatch.setattr(writer, "ENTRIES_PER_BLOCK", 100)
    monkeypatch.setattr(writer, "ENTRIES_PER_TRANSACTION", 40)
    model = neorec.fit(method, DATA)
    run = loaded.publish(model, top=7)

    assert_from(stored(loaded, method), model, 7)
    neighbours = stored(loaded, method, "SIMILAR")["3"]
    assert [movie for movie, _ in neighbours] == list(model.similar("3", 20)["movie"])
    assert score_runs(loaded) == [run]
    assert (run["status"], run["exact"], run["top"]) == ("complete", model.model.exact, 7)
    assert run["started"] <= run["finished"]
    assert json.loads(run["parameters"]) == model.method.parameters
    assert json.loads(run["notes"]) == model.notes


def test_new_lists_replace_the_old_whether_longer_shorter_or_different(loaded):
    previous = []
    for seed, top in (0, 5), (1, 9), (2, 3):
        model = neorec.fit("bpr", DATA, seed=seed, epochs=3)
        run = loaded.publish(model, top)["run"]
        lists = stored(loaded, "bpr")
        assert_from(lists, model, top)
        assert {s["run"] for entries in lists.values() for _, s in entries} == {run}
        assert [found["run"] for found in score_runs(loaded)] == [run]
        assert saved_runs() == sorted([*previous, run])
        previous = [run]


def test_a_list_that_becomes_empty_is_removed(graph):
    graph.load(before := from_pairs("a:x a:y b:x b:z"))
    graph.publish(neorec.fit("lplus", before))
    assert [movie for movie, _ in stored(graph, "lplus")["a"]] == ["z"]
    graph.publish(neorec.fit("lplus", from_pairs("a:x a:y a:z b:x b:z")))
    assert list(stored(graph, "lplus")) == ["b"]


def test_a_movie_in_another_component_is_never_written(graph):
    graph.load(data := from_pairs("u1:m1 u2:m1 u2:m2", movies="m3"))
    graph.publish(neorec.fit("commute", data))
    [(movie, s)] = stored(graph, "commute")["u1"]
    assert movie == "m2"
    assert math.isfinite(s["score"])


def test_other_tools_scores_stay_through_publishing_and_unscoring(loaded):
    model = neorec.fit("lplus", DATA)
    loaded.session.run(
        "MATCH (u:User {userId: '0'}), (m:Movie {movieId: $best}), (n:Movie {movieId: '1'})"
        " CREATE (u)-[:SCORE {method: 'lplus', score: 1}]->(m),"
        "  (u)-[:SCORE {method: 'lplus', run: 7}]->(n), (u)-[:SCORE]->(n),"
        "  (m)-[:SIMILAR {method: 'lplus', run: 'theirs'}]->(n),"
        "  (:ScoreRun {run: 'theirs', method: 'lplus', status: 'running'})",
        {"best": model.recommend("0")["movie"][0]},
    )
    before = snapshot(loaded)
    loaded.publish(model)
    loaded.publish(model)
    assert_from(stored(loaded, "lplus"), model)
    assert loaded.unscore() > 0
    assert snapshot(loaded) == before
    assert saved_runs() == []


def test_unscore_takes_only_the_named_method(loaded, cli):
    loaded.score(["lplus", "popular"])
    kept = stored(loaded, "popular")
    assert cli("unscore", "-m", "lplus").returncode == 0
    assert stored(loaded, "lplus") == stored(loaded, "lplus", "SIMILAR") == {}
    assert stored(loaded, "popular") == kept
    assert loaded.saved_model("lplus") is None
    assert loaded.saved_model("popular") is not None


def test_nodes_deleted_since_the_export_do_no_harm(loaded):
    model = neorec.fit("lplus", loaded.export())
    best = model.recommend("0", 20)["movie"].tolist()
    loaded.session.run(
        "MATCH (u:User {userId: '1'}), (m:Movie {movieId: $movie}) DETACH DELETE u, m",
        {"movie": best[0]},
    )
    loaded.publish(model)
    lists = stored(loaded, "lplus")
    assert lists.keys() == set(DATA.users[:]) - {"1"}
    assert [movie for movie, _ in lists["0"]] == best[1:]
    assert [loaded.status()[0][count] for count in ("users", "movies")] == [39, 39]


def test_users_that_a_model_lacks_keep_their_lists_and_their_run(loaded):
    first = loaded.publish(neorec.fit("lplus", DATA))["run"]
    second = loaded.publish(neorec.fit("lplus", loaded.export(["0", "4", "8"])))["run"]
    lists = stored(loaded, "lplus")
    assert (lists["0"][0][1]["run"], lists["1"][0][1]["run"]) == (second, first)
    assert [run["status"] for run in score_runs(loaded)] == ["superseded", "complete"]
    third = loaded.publish(neorec.fit("lplus", DATA))["run"]
    assert [run["run"] for run in score_runs(loaded)] == [third]


def test_a_transaction_that_runs_twice_writes_once(loaded, monkeypatch):
    loaded.publish(neorec.fit("bpr", DATA, seed=1, epochs=3), top=5)
    once = Session.transact
    monkeypatch.setattr(Session, "transact", lambda *a, **k: [once(*a, **k), once(*a, **k)][1])
    model = neorec.fit("bpr", DATA, seed=2, epochs=3)
    loaded.publish(model, top=5)
    assert_from(stored(loaded, "bpr"), model, 5)
    assert len(score_runs(loaded)) == 1


def test_the_saved_model_is_the_runs_own(loaded):
    assert loaded.saved_model("bpr") is None
    loaded.publish(neorec.fit("bpr", DATA, epochs=3))
    assert_from(stored(loaded, "bpr"), loaded.saved_model("bpr"))
    loaded.session.run("MATCH (run:ScoreRun) SET run.run = 'neorec-another'")
    assert loaded.saved_model("bpr") is None


def test_another_databases_models_are_left_alone(loaded):
    theirs = disk.home() / "models" / "0123456789abcdef" / "neorec-abcdefg" / "lplus"
    theirs.mkdir(parents=True)
    loaded.publish(neorec.fit("lplus", DATA))
    loaded.unscore()
    assert saved_runs() == ["neorec-abcdefg"]


def test_a_model_of_other_data_is_refused(loaded):
    before = snapshot(loaded)
    with pytest.raises(NeorecError, match="None of this model's users"):
        loaded.publish(neorec.fit("lplus", from_pairs("a:x a:y b:x")))
    with pytest.raises(NeorecError, match="from 1 to 1000"):
        loaded.publish(neorec.fit("lplus", DATA), top=0)
    assert snapshot(loaded) == before


def test_awkward_ids_stay_text(graph):
    ids = ["a'b", 'c"d', "`e`", "$f", "007", "7"]
    graph.load(data := from_pairs(" ".join(f"{u}:{m} {u}:{u}" for u in ids for m in ids[:2])))
    graph.publish(model := neorec.fit("lplus", data))
    assert_from(stored(graph, "lplus"), model)
