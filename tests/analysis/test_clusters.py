import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import neorec
from neorec import NeorecError, analysis
from neorec.analysis import cluster_names
from neorec.data.dataset import Dataset
from tests.analysis.graphs import by_node, edges_of
from tests.datasets import GENRES, from_pairs, planted_tastes

SHAPES = {
    "rings": lambda seed: make_circles(400, factor=0.5, noise=0.05, random_state=seed),
    "moons": lambda seed: make_moons(400, noise=0.06, random_state=seed),
}


@pytest.mark.parametrize("seed", range(10, 13))
@pytest.mark.parametrize("shape", SHAPES)
def test_commute_time_separates_what_plain_k_means_cannot(shape, seed):
    points, truth = SHAPES[shape](seed)
    found = analysis.clusters(analysis.neighbour_graph(points), 2).members["cluster"]
    assert adjusted_rand_score(truth, found.astype(int)) > 0.95
    assert adjusted_rand_score(truth, KMeans(2, random_state=0).fit_predict(points)) < 0.5


def test_the_graph_of_points_is_three_neighbours_and_a_spanning_tree():
    points = np.random.default_rng(0).normal(size=(60, 3)) + 20 * (np.arange(60) % 3)[:, None]
    distance = cdist(points, points)
    expected = minimum_spanning_tree(distance).toarray() > 0
    expected[np.arange(60)[:, None], distance.argsort()[:, 1:4]] = True
    found = analysis.neighbour_graph(points).directed.toarray() > 0
    assert (found == expected | expected.T).all()


def test_repeated_points_and_a_vast_gap_do_no_harm():
    points = np.repeat([[0, 0], [0, 1], [1e9, 0], [1e9, 1]], 3, axis=0)
    found = analysis.clusters(analysis.neighbour_graph(points), 2).members["cluster"]
    assert found.tolist() == [1] * 6 + [2] * 6


@pytest.mark.parametrize("points", [[[1.0, 2.0]], [[1, 2], [np.nan, 3]], [["a"], ["b"]]])
def test_unusable_points_are_refused(points):
    with pytest.raises(NeorecError, match="point"):
        analysis.neighbour_graph(pd.DataFrame(points))


def test_planted_tastes_are_found_and_described():
    found = analysis.clusters(planted_tastes(), 4)
    assert adjusted_rand_score(found.members["id"].astype(int) % 4, found.members["cluster"]) == 1
    assert sorted(found.summary["genres"]) == [[genre] for genre in GENRES]
    for cluster in found.summary.itertuples():
        assert {GENRES[int(title.split()[1]) % 4] for title in cluster.typical} == {*cluster.genres}
        assert cluster.density > 2
    assert sorted(found.summary["name"]) == list(GENRES)


def test_a_name_says_only_what_holds_for_most_members_and_is_no_others():
    ids = [f"{n:02}" for n in range(40)]
    years = [1997] * 10 + list(range(1900, 1990, 9)) * 3
    movies = pd.DataFrame({"movie": ids, "title": ids, "year": years})
    genres = {"Thriller": ids[:3], "Drama": ids[10:30]}
    pairs = pd.DataFrame([(m, g) for g in genres for m in genres[g]], columns=["movie", "name"])
    ratings = pd.DataFrame({"user": ["a"] * 40 + ["b"], "movie": [*ids, "05"]})
    data = Dataset.from_tables(ratings, movies, links={"genre": pairs})
    found = cluster_names.describe(data, np.split(np.arange(40), 4))
    assert found["name"].tolist() == [
        "Mostly releases of 1997",
        "Drama, like 10",
        "Drama, like 20",
        "Movies like 30",
    ]
    assert found["years"][:2].tolist() == ["1997", "1900 to 1963"]
    assert found["best_known"][0][0] == "05"


def test_communities_of_an_edge_list_are_found():
    graph = nx.planted_partition_graph(4, 150, 0.07, 0.003, seed=0)
    members = analysis.clusters(edges_of(graph), 4).members
    assert adjusted_rand_score(members["id"].astype(int) // 150, members["cluster"]) > 0.95


@pytest.mark.parametrize("distance", ["commute", "cosine"])
def test_components_get_clusters_of_their_own_but_slivers_do_not(distance):
    parts = [nx.barbell_graph(40, 0), nx.complete_graph(10), nx.path_graph(2)]
    found = analysis.clusters(edges_of(nx.disjoint_union_all(parts)), 3, distance=distance)
    cluster = by_node(found.members.fillna({"cluster": 0}), "cluster")
    assert [cluster[node] for node in range(92)] == [1] * 40 + [2] * 40 + [3] * 10 + [0] * 2


def test_density_is_one_for_the_whole_graph_and_two_for_a_closed_half():
    assert analysis.clusters(planted_tastes(), 1).summary["density"][0] == pytest.approx(1)
    halves = analysis.clusters(from_pairs("a:w a:x b:y b:z"), 2)
    assert halves.summary["density"].tolist() == pytest.approx([2, 2])


def test_movies_that_nothing_tells_apart_stay_together():
    assert len(analysis.clusters(from_pairs("a:x a:y a:z b:x b:y b:z"), 3).summary) == 1


def test_too_many_clusters_are_refused():
    with pytest.raises(NeorecError, match="1 to 2 clusters, not 3"):
        analysis.clusters(from_pairs("a:x a:y"), 3)


def test_without_scikit_learn_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.cluster", None)
    with pytest.raises(NeorecError, match="pip install scikit-learn"):
        analysis.clusters(planted_tastes())


def test_movielens_falls_into_recognisable_clusters(real_data):
    found = analysis.clusters(neorec.read(real_data("ml-100k")))
    assert found.summary["size"].between(40, 600).all()
    assert {"Children's", "Horror", "Action"} <= {
        genres[0] for genres in found.summary["genres"] if genres
    }
    cluster = found.members.set_index("name")["cluster"]
    names = found.summary.set_index("cluster")["name"]
    assert names.is_unique
    assert names[cluster["Air Force One (1997)"]] == "Mostly releases of 1997"
    assert cluster["Aladdin (1992)"] == cluster["Cinderella (1950)"] != cluster["Carrie (1976)"]
