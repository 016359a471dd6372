import json
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

import neorec
from neorec.artifacts import saving
from neorec.errors import InvalidInput, NotFound
from neorec.methods import METHODS
from neorec.methods.linear import SparseModel
from neorec.methods.method import Method, parameter
from neorec.methods.model import Model
from tests.datasets import planted_tastes

# Each stored name and its fields. To change a released one, raise FORMAT_VERSION and migrate.
LAYOUT = """
blend: signals head visit_head similarity validation
cholesky: blocks inverses
content factors: user_factors movie_factors bias rated regularization seed vocabulary user_mapping
    content_weight
dataset: users movies events user_table movie_table links options friends repeats text vectors
dense movie matrix: panels core place
embedding: points squares component
events: offsets movie rating timestamp scale kind kinds
factors: user_factors movie_factors bias rated regularization seed
graph options: genres weight min_rating
head: scale linear inner bias outer within_visit
ids: kind index
laplacian: cross inner kept_first component
likeness: regression walk contents audience
links: names matrix origins
low-rank movie matrix: left panels
method commute:
method cos-lplus:
method lplus:
method one-way:
method return:
overlap of movies: features holders
path counts: resolvent user_weight before after identity
popularity: counts
pseudoinverse: laplacian solver by_degree
reading: kind fade by_moment liking
regression: resolvent user_weight before after identity
resolvent: sign inverse factor
scale: meaning low high stated
sequences: movie offsets places
shortest paths: biadjacency weighted friends
signal alike: part prior readings matrix usual phrase names least
signal attributes: part prior vocabulary mapping expected movies
signal axes: part prior readings matrix
signal cosine: part prior readings matrix
signal fact: part prior values readings phrases
signal factorisation: part prior movies padded bias regularization
signal forecast: part prior readings matrix
signal habits: part prior readings quantiles repeats
signal paths: part prior sequences
signal precursors: part prior readings matrix
signal regression: part prior readings matrix
signal transitions: part prior readings matrix
signal trend: part prior ends shares debut
signal walk: part prior readings matrix
signals: each genres repeats
sparse movie matrix: rows
sparse product: matrix
sum of matrices: matrices n_movies fade
vote: voters neighbours similarity
walk: method inverse user_terms movie_terms facts
"""


@dataclass(frozen=True)
class Cowatched(Method):
    name = "cowatched"

    power: float = parameter(0.5, "Flattens large counts.")

    def fit(self, data, shared):
        return SparseModel((data.edges.T @ data.edges).tocsr().power(self.power))


@dataclass(frozen=True)
class Newest(Method):
    name = "newest"

    def fit(self, data, shared):
        return ByYear(data.years)


@dataclass(frozen=True, eq=False)
class ByYear(Model):
    years: np.ndarray

    def scores(self, histories):
        return np.tile(self.years, (len(histories), 1))


@pytest.fixture
def saved(tmp_path):
    neorec.save_model(neorec.fit("lplus", planted_tastes()), tmp_path / "model")
    return tmp_path / "model"


def test_the_layout_on_disk_is_that_of_its_version_and_names_no_python(tmp_path):
    data, found = planted_tastes(), set()

    def note(entry):
        if "parts" in entry and entry.get("type") not in (None, "mapping", "sparse"):
            found.add(f"{entry['type']}: {' '.join(entry['parts'])}".strip())
        return entry

    for name in METHODS:
        neorec.save_model(neorec.fit(name, data).with_variety(0.1), tmp_path / name)
        text = (tmp_path / name / saving.MANIFEST).read_text()
        json.loads(text, object_hook=note)
        assert "neorec" not in text
    assert saving.FORMAT_VERSION == 2
    assert sorted(found) == LAYOUT.replace("\n    ", " ").strip().splitlines()


def test_a_method_and_a_model_of_ones_own_are_saved_and_opened(tmp_path):
    for method in Cowatched(0.7), Newest():
        model = neorec.fit(method, planted_tastes())
        neorec.save_model(model, tmp_path / method.name)
        opened = neorec.load_model(tmp_path / method.name)
        assert opened.method == method
        assert opened.recommend().equals(model.recommend())

    script = """
import sys, neorec
model = neorec.load_model(sys.argv[1] + "/cowatched")
print(model.name, model.method.parameters, *model.recommend("7")["movie"])
neorec.load_model(sys.argv[1] + "/newest")
"""
    stranger = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True)
    expected = neorec.fit(Cowatched(0.7), planted_tastes()).recommend("7")["movie"]
    assert stranger.stdout.decode() == f"cowatched {{'power': 0.7}} {' '.join(expected)}\n"
    assert b"'ByYear'. If that is a class of your own, import its module" in stranger.stderr


def test_what_cannot_be_saved_is_named(tmp_path):
    model = neorec.fit(Newest(), planted_tastes())
    vars(model.model)["years"] = print
    with pytest.raises(InvalidInput, match=r"model\.years is a builtin"):
        neorec.save_model(model, tmp_path / "model")
    assert list(tmp_path.iterdir()) == []


def test_a_saved_model_keeps_its_newcomers_and_variety_but_no_attribute(tmp_path):
    data = planted_tastes()
    model = neorec.fit("bpr", data, epochs=5).with_variety(0.4).fold_in(planted_tastes(1, users=9))
    for _ in range(2):  # The second replaces the first.
        neorec.save_model(model, tmp_path / "model")
    opened = neorec.load_model(tmp_path / "model")
    assert opened.recommend().equals(model.recommend())
    assert list(data.user_table) == ["occupation"]
    assert list(opened.training.user_table) == []


def test_a_huge_inverse_is_saved_as_the_sparse_solver(tmp_path, monkeypatch):
    monkeypatch.setattr("neorec.linalg.pseudoinverse.LARGEST_SAVED", 100)
    model = neorec.fit("commute", planted_tastes())
    saved = neorec.save_model(model, tmp_path / "model")
    assert saved.open().model.inverse.solver is model.model.inverse.solver
    opened = neorec.load_model(tmp_path / "model")
    assert not opened.model.inverse.is_dense
    expected = pytest.approx(list(model.recommend("1")["score"]), rel=1e-4)
    assert list(opened.recommend("1")["score"]) == expected


def test_a_folder_of_other_files_is_not_replaced(saved):
    (saved / "notes.txt").write_text("mine")
    with pytest.raises(InvalidInput, match="not just a saved model"):
        neorec.save_model(neorec.fit("popular", planted_tastes()), saved)
    assert (saved / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"formatVersion": 2', '"formatVersion": 99', "newer neorec"),
        ('"laplacian", "parts"', '"subprocess:Popen", "parts"', "unknown type"),
        ('"user_terms"', '"things"', "no whole saved model"),
        (".npy", ".gone", "no whole saved model"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(saved, old, new, message):
    manifest = saved / saving.MANIFEST
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(InvalidInput, match=message):
        neorec.load_model(saved)


def test_a_missing_model_is_not_found(tmp_path):
    with pytest.raises(NotFound):
        neorec.load_model(tmp_path / "absent")
