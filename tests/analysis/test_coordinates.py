import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA

from neorec import NeorecError, analysis
from neorec.analysis import coordinates
from neorec.data.dataset import Dataset
from tests.analysis.graphs import SLIDES, axes_of, commute_matrix, connected, edges_of
from tests.datasets import GENRES, from_pairs, planted_tastes


@pytest.fixture(params=["dense", "iterative"])
def either_eigensolver(request, monkeypatch):
    if request.param == "iterative":
        monkeypatch.setattr(coordinates, "SMALL", 0)


def test_commute_times_on_the_slides_graph():
    times = analysis.commute_times(nx.to_pandas_edgelist(SLIDES), ["1", "3"]).set_index("id")
    assert [times["1"]["4"], times["3"]["4"], times["1"]["2"]] == pytest.approx([14, 10.5, 42])


@pytest.mark.parametrize("seed", range(3))
def test_commute_times_are_the_volume_times_networkxs_resistance(seed):
    graph = connected(seed)
    ids = sorted(map(str, graph))
    times = analysis.commute_times(edges_of(graph), ids)
    assert times[ids].to_numpy() == pytest.approx(commute_matrix(graph, ids))


def test_the_embedding_preserves_the_commute_times_of_the_walk_itself():
    graph = connected(0)
    table = analysis.embedding(edges_of(graph))
    weights = nx.to_numpy_array(graph, table["id"].astype(int).tolist())
    step = weights / weights.sum(axis=1, keepdims=True)
    passage = np.zeros_like(step)
    for goal in range(len(step)):  # m(k|i) = 1 + sum of p(i,j) m(k|j), over j other than k
        rest = np.arange(len(step)) != goal
        system = np.eye(rest.sum()) - step[rest][:, rest]
        passage[rest, goal] = np.linalg.solve(system, np.ones(rest.sum()))
    assert squareform(pdist(axes_of(table), "sqeuclidean")) == pytest.approx(passage + passage.T)


@pytest.mark.parametrize("nodes", [40, 350])
def test_principal_components_are_those_of_the_embedding(nodes):
    edges = edges_of(connected(1, nodes))
    expected = PCA(3, svd_solver="full").fit_transform(axes_of(analysis.embedding(edges)))
    found = axes_of(analysis.principal_components(edges, 3))
    assert np.abs(found) == pytest.approx(np.abs(expected), abs=1e-5)


def test_correspondence_analysis_matches_the_textbook(either_eigensolver):
    data = planted_tastes().with_options(genres=False)
    shares = data.edges.toarray() / data.edges.sum()
    rows, columns = shares.sum(axis=1), shares.sum(axis=0)
    chance = np.outer(rows, columns)
    left, values, right = np.linalg.svd((shares - chance) / np.sqrt(chance))
    movies = right[:3].T / np.sqrt(columns)[:, None]
    users = left[:, :3] / np.sqrt(rows)[:, None]
    expected = np.vstack([movies, users]) * values[:3]
    found = axes_of(analysis.correspondence(data, 3))
    assert found * np.sign(found[0] * expected[0]) == pytest.approx(expected, abs=1e-6)


def test_only_the_largest_component_is_placed():
    graph = nx.union(SLIDES, nx.path_graph([20, 21]))
    table = analysis.embedding(edges_of(graph))
    assert set(table["id"].astype(int)) == set(SLIDES)
    squares = squareform(pdist(axes_of(table), "sqeuclidean"))
    assert squares == pytest.approx(commute_matrix(SLIDES, table["id"]))


def test_too_large_an_embedding_is_refused(monkeypatch):
    monkeypatch.setattr(coordinates, "MOST_EMBEDDED", 5)
    with pytest.raises(NeorecError, match="principal components instead"):
        analysis.embedding(edges_of(SLIDES))


def test_the_discriminant_view_puts_each_movie_toward_its_genre():
    table = analysis.discriminant(planted_tastes(), [genre.lower() for genre in GENRES])
    movies = table[table["label"] == "Movie"]
    assert movies[GENRES].idxmax(axis=1).tolist() == [GENRES[int(id) % 4] for id in movies["id"]]


def test_nearest_by_commute_time_is_in_networkxs_order():
    graph = connected(2)
    ids = sorted(map(str, graph))
    expected = pd.Series(commute_matrix(graph, ids)[0], ids).sort_values().iloc[1:6]
    found = analysis.nearest(edges_of(graph), "0", 5, distance="commute")
    assert found["id"].tolist() == expected.index.tolist()


def test_nearest_nodes_of_any_kind_share_the_taste():
    data = planted_tastes()
    assert analysis.nearest(data, "user:2", 1, label="genre")["id"].tolist() == ["Horror"]
    assert set(analysis.nearest(data, "Film 13", 5, label="user")["id"].astype(int) % 4) == {1}


def test_nothing_out_of_reach_is_near():
    data = from_pairs("a:x a:y b:z", movies="unrated")
    assert set(analysis.nearest(data, "x")["id"]) == {"a", "y"}
    assert analysis.nearest(data, "unrated").empty
    assert analysis.commute_times(data, "x").set_index("id")["x"]["z"] == np.inf


def test_a_title_that_fits_two_movies_lists_both():
    movies = pd.DataFrame({"movie": ["1", "2"], "title": ["Twins (1988)"] * 2})
    data = Dataset.from_tables(pd.DataFrame({"user": "1", "movie": ["1", "2"]}), movies)
    with pytest.raises(NeorecError, match=r"1 Twins \(1988\); 2 Twins"):
        analysis.nearest(data, "twins")
    assert list(analysis.discriminant(data, ["1", "2"]))[3:] == ["Movie:1", "Movie:2"]
