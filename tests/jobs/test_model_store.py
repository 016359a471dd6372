"""NEOREC_MODELS: one machine scores, and another answers with the same models."""

from pathlib import Path

import pytest

from neorec import Unavailable, disk
from neorec.artifacts.store import ModelStore
from neorec.database.scores import models
from tests.datasets import planted_tastes


@pytest.fixture
def scored(graph, tmp_path, monkeypatch):
    def score(location):
        monkeypatch.setenv("NEOREC_MODELS", location)
        graph.load(planted_tastes(users=20, movies=30, per_user=6))
        graph.score("ease", top=2)
        return graph

    return score


def move_to(monkeypatch, home):
    monkeypatch.setenv("NEOREC_HOME", str(home))


def copies(folder):
    return [file.parent for file in Path(folder).rglob("model.json")]


@pytest.mark.parametrize("location", ["shared", "home/models", "memory://neorec-test"])
def test_a_second_home_opens_the_same_model(scored, location, tmp_path, monkeypatch):
    graph = scored(location)
    expected = graph.saved_model("ease").recommend()
    assert len(copies(disk.home() / "model-cache")) == 1
    move_to(monkeypatch, tmp_path / "second")
    assert graph.saved_model("ease").recommend().equals(expected)
    assert len(copies(disk.home())) == 1
    move_to(monkeypatch, tmp_path / "third")
    monkeypatch.delenv("NEOREC_MODELS")
    assert graph.saved_model("ease") is None


@pytest.mark.parametrize("name", ["*.npy", "SHA256SUMS"])
def test_a_damaged_file_is_refused_and_leaves_no_copy(scored, name, tmp_path, monkeypatch):
    graph = scored("shared")
    file = next(Path("shared").rglob(name))
    file.write_bytes(file.read_bytes()[:-1] + b"x")
    move_to(monkeypatch, tmp_path / "second")
    with pytest.raises(Unavailable, match=f"{file.name} is not the file that its run saved"):
        graph.saved_model("ease")
    assert not list(disk.home().glob("model-cache/*/*"))


def test_unscore_empties_the_store_of_neorecs_files_only(scored):
    graph = scored("shared")
    [model] = copies("shared")
    assert Path("shared").stat().st_mode & 0o077 == 0
    (notes := model.with_name("notes.txt")).touch()
    graph.unscore()
    assert copies(".") == []
    assert notes.exists()


@pytest.mark.parametrize("location", ["", "shared"], ids=["the home", "a store"])
def test_a_restored_copy_reads_the_originals_models_and_deletes_none(
    scored, location, monkeypatch, caplog
):
    graph = scored(location)
    originals = set(copies("."))
    monkeypatch.setattr(models, "_own_folder", lambda session: "another-server")
    assert "1" in graph.saved_model("ease").data.users.index
    graph.forget("1")
    assert "1" not in graph.saved_model("ease").data.users.index
    assert "the database that this one was copied from" in caplog.text
    graph.score("ease", top=2)
    graph.unscore()
    assert set(copies(".")) == originals


def test_a_message_leaves_out_the_login_of_a_url():
    with pytest.raises(Unavailable, match="NEOREC_MODELS, nosuch://models/a: ") as raised:
        ModelStore("nosuch://ann:hunter2@models/a?token=hunter2")
    assert "hunter2" not in str(raised.value)
