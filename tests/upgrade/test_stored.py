"""What users stored with the release opens whole: models, the home, a backup and the settings."""

import json

import pytest

import neorec
from neorec.artifacts.version_1 import CHANGED, METHODS
from neorec.localdb import Server
from tests.graph import snapshot

DATA = neorec.read("demo")


def assert_same_lists(model, then):
    now = model.recommend(k=5).to_dict("list")
    for column in "user", "movie", "title", "rank", "method":
        assert now[column] == then[column]
    assert now["score"] == pytest.approx(then["score"], rel=1e-5, abs=1e-6)


def test_every_saved_model_and_every_new_fit_gives_the_same_lists(stored_by_release):
    lists = json.loads((stored_by_release / "lists.json").read_text())
    assert lists.keys() > set(METHODS.values())
    for name in sorted(lists.keys() - set(CHANGED)):
        assert_same_lists(neorec.load_model(stored_by_release / "models" / name), lists[name])
        if name in METHODS.values():
            assert_same_lists(neorec.fit(name, DATA), lists[name])


def test_an_old_blend_is_refitted_once_and_says_so(stored_by_release, caplog):
    folder = stored_by_release / "models" / "blend"
    before = {file: file.read_bytes() for file in folder.iterdir()}
    first, second = neorec.load_model(folder), neorec.load_model(folder)
    assert caplog.text.count("being refitted on the data that it holds") == 1
    assert first.data.to_frame().equals(DATA.to_frame())
    assert first.recommend().equals(second.recommend())
    assert_same_lists(first, neorec.fit("blend", first.data).recommend(k=5).to_dict("list"))
    assert {file: file.read_bytes() for file in before} == before


def test_the_home_the_settings_and_the_backup(stored_by_release, cli, monkeypatch):
    monkeypatch.chdir(stored_by_release)
    monkeypatch.setenv("NEOREC_HOME", str(stored_by_release / "home"))
    answers = json.loads((stored_by_release / "answers.json").read_text())
    try:
        with neorec.connect() as graph:
            before = snapshot(graph)
            assert {row["state"] for row in graph.status()} == {"loaded", "scored"}
            assert graph.export().to_frame().equals(DATA.to_frame())
            for name, then in answers.items():
                stored = graph.query("top", userId="42", method=name)
                assert [row["movie"] for row in stored] == [row["movie"] for row in then]
                assert graph.explain("42", then[0]["movie"], name)
            for name in "lplus", "bpr":
                longer = [row["movie"] for row in graph.recommend("42", 30, name)]
                assert longer[:5] == [row["movie"] for row in answers[name]]

            graph.session.run(
                "MATCH (:Viewer {userId: '42'})-[r:RATED]->() WITH r LIMIT 1 DELETE r"
            )
            assert [row["users"] for row in graph.refresh()] == [1, 1, 1]
            [run] = graph.score("bpr", top=5)
            assert json.loads(run["parameters"])["factors"] == 16
            left = graph.session.run("MATCH ()-[s:SCORE {method: 'bpr'}]->() RETURN DISTINCT s.run")
            assert left == [{"s.run": run["run"]}]

        assert cli("db", "restore", "backup.dump", "--yes").returncode == 0
        with neorec.connect() as graph:
            assert snapshot(graph) == before
            # The restored server has a folder of its own, and the earlier ones are still pruned.
            assert graph.score("popular", top=1)[0]["modelFolder"] != run["modelFolder"]
            graph.unscore()
            assert not list(stored_by_release.glob("home/models/**/model.json"))
    finally:
        Server().stop()
