import json

import pytest

import neorec
from neorec import NeorecError
from neorec.artifacts import saving
from neorec.methods import METHODS
from tests.datasets import planted_tastes

# Saved models name classes and fields. To change one of these, raise FORMAT_VERSION and have
# `load_model` migrate the old layout.
LAYOUT_1 = """
engine.cholesky:Cholesky blocks inverses
engine.dataset:Dataset users movies ratings user_table movie_table links options origin
engine.dataset:GraphOptions genres weight min_rating
engine.dataset:Links names matrix
engine.ids:Ids kind index
engine.laplacian:Laplacian cross inner kept_first component
engine.pseudoinverse:Pseudoinverse laplacian solver by_degree
engine.ratings:Ratings offsets movie rating timestamp scale
engine.resolvent:Resolvent sign inverse factor
methods.blend:Blend future factors seed
methods.blend:BlendModel method data recipe linear factors profile
methods.blend_parts:Profile traits usual fame
methods.blend_search:Recipe linear weights recency
methods.bpr:Bpr factors epochs learning_rate regularization seed
methods.ca_bpr:CaBpr factors epochs learning_rate regularization seed sampler spread candidates
    rerank movie_content user_content content_weight mapping_regularization
methods.ca_bpr:ContentModel method data user_factors movie_factors bias rated vocabulary
    user_mapping
methods.dijkstra:Dijkstra
methods.dijkstra:DijkstraModel method data
methods.ease:Ease regularization dropout damping
methods.factors:FactorModel method data user_factors movie_factors bias rated
methods.katz:Katz attenuation
methods.katz:KatzModel method data emphasis resolvent user_weight before after identity
methods.linear:ResolventModel method data emphasis resolvent user_weight before after identity
methods.linear:SparseModel method data emphasis matrix
methods.neighbours:Cosine neighbours
methods.neighbours:Knn neighbours
methods.neighbours:VoteModel method data
methods.pca_commute:EmbeddingModel method data points squares component
methods.pca_commute:PcaCommute axes
methods.popular:Popular
methods.popular:PopularModel method data counts
methods.rp3beta:Rp3Beta beta neighbours
methods.variety:VariedModel method data plain variety
methods.walks:Commute
methods.walks:CosLPlus
methods.walks:LPlus
methods.walks:OneWay
methods.walks:Return
methods.walks:WalkModel method data inverse user_terms movie_terms newcomers facts
"""


@pytest.fixture
def saved(tmp_path):
    neorec.save_model(neorec.fit("lplus", planted_tastes()), tmp_path / "model")
    return tmp_path / "model"


def layout(folder):
    objects = json.loads((folder / saving.MANIFEST).read_text())["objects"]
    return {
        " ".join([entry["type"].removeprefix("neorec."), *entry["parts"]])
        for entry in objects
        if ":" in entry["type"]
    }


def test_the_layout_on_disk_is_that_of_its_version(tmp_path):
    data, found = planted_tastes(), set()
    for name in METHODS:
        neorec.save_model(neorec.fit(name, data).with_variety(0.1), tmp_path / name)
        found |= layout(tmp_path / name)
    assert saving.FORMAT_VERSION == 1
    assert found == set(LAYOUT_1.replace("\n    ", " ").strip().splitlines())


def test_a_huge_inverse_is_saved_as_the_sparse_solver(tmp_path, monkeypatch):
    monkeypatch.setattr("neorec.linalg.pseudoinverse.LARGEST_SAVED", 100)
    model = neorec.fit("commute", planted_tastes())
    saved = neorec.save_model(model, tmp_path / "model")
    assert saved.open().inverse.solver is model.inverse.solver
    opened = neorec.load_model(tmp_path / "model")
    assert not opened.inverse.is_dense
    expected = pytest.approx(list(model.recommend("1")["score"]), rel=1e-4)
    assert list(opened.recommend("1")["score"]) == expected


def test_a_folder_of_other_files_is_not_replaced(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(NeorecError, match="not just a saved model"):
        neorec.save_model(neorec.fit("popular", planted_tastes()), tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"formatVersion": 1', '"formatVersion": 99', "newer neorec"),
        ("neorec.methods.walks.formulas:LPlus", "subprocess:Popen", "unknown type"),
        ("neorec.methods.walks.formulas:LPlus", "neorec.artifacts.saving:Path", "unknown type"),
        ('"objects"', '"things"', "no whole saved model"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(saved, old, new, message):
    manifest = saved / saving.MANIFEST
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(NeorecError, match=message):
        neorec.load_model(saved)
