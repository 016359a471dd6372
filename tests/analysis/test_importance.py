import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import TruncatedSVD

from neorec import NeorecError, analysis
from tests.analysis.graphs import by_node, connected, edges_of, ratings_graph, weighted
from tests.datasets import from_pairs, planted_tastes, random_graph


def web(seed, density=0.06):
    """Directed, with dead ends and several components."""
    return weighted(nx.gnp_random_graph(30, density, seed, directed=True), seed)


def ranks(graph, **options):
    return by_node(analysis.centrality(edges_of(graph), **options), "pagerank")


@pytest.mark.parametrize("damping", [0, 0.5, 0.85, 0.99])
@pytest.mark.parametrize("seed", range(3))
def test_pagerank_matches_networkx(seed, damping):
    graph = web(seed)
    expected = nx.pagerank(graph, damping, tol=1e-14, max_iter=10_000)
    assert ranks(graph, damping=damping) == pytest.approx(expected, abs=1e-9)


def test_personalised_pagerank_matches_networkx():
    graph = web(0, 0.1)
    expected = nx.pagerank(graph, personalization={3: 1, 7: 1}, tol=1e-14, max_iter=1000)
    assert ranks(graph, personalize=["3", "7"]) == pytest.approx(expected, abs=1e-9)


def test_pagerank_of_ratings_matches_networkx():
    data = random_graph(1)
    start = {("User", "0"): 1}
    expected = nx.pagerank(ratings_graph(data), personalization=start, tol=1e-14, max_iter=1000)
    table = analysis.centrality(data, personalize="user:0")
    assert list(table) == ["label", "id", "name", "pagerank", "hub", "authority", "centrality"]
    found = table.set_index(["label", "id"])["pagerank"].to_dict()
    assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_no_damping_is_the_limit_of_little_damping(seed):
    graph = web(seed, 0.03 + seed / 150)
    google = nx.google_matrix(graph, 1 - 1e-9)
    system = np.vstack([google.T - np.eye(len(graph)), np.ones(len(graph))])
    stationary = np.linalg.lstsq(system, np.eye(len(system))[-1], rcond=1e-15)[0]
    expected = dict(zip(graph, stationary, strict=True))
    assert ranks(graph, damping=1) == pytest.approx(expected, abs=1e-4)


def test_no_damping_on_a_periodic_graph_of_ratings_is_the_degree():
    data = planted_tastes()
    graph = ratings_graph(data)
    found = analysis.centrality(data, damping=1).set_index(["label", "id"])["pagerank"].to_dict()
    assert found == pytest.approx({node: d / (2 * graph.size()) for node, d in graph.degree})


def test_no_damping_on_a_long_cycle_is_uniform():
    found = ranks(nx.cycle_graph(700, nx.DiGraph), damping=1, personalize="0")
    assert list(found.values()) == pytest.approx([1 / 700] * 700)


@pytest.mark.parametrize("seed", range(3))
def test_hits_matches_networkx(seed):
    graph = web(seed, 0.15)
    hubs, authorities = nx.hits(graph, tol=1e-12)
    table = analysis.centrality(edges_of(graph))
    assert by_node(table, "hub") == pytest.approx(hubs, abs=1e-9)
    assert by_node(table, "authority") == pytest.approx(authorities, abs=1e-9)


def test_hits_is_uncentred_pca():
    data = planted_tastes()
    pca = TruncatedSVD(1, algorithm="arpack", random_state=0)
    scores = pca.fit_transform(data.edges.toarray())[:, 0]
    table = analysis.centrality(data).set_index(["label", "id"]).sort_index()
    loadings = pca.components_[0]
    assert table.loc["Movie", "authority"].to_numpy() == pytest.approx(loadings / loadings.sum())
    assert table.loc["User", "hub"].to_numpy() == pytest.approx(scores / scores.sum())


@pytest.mark.parametrize("graph", [nx.star_graph(4), nx.path_graph(2), nx.path_graph(6)])
def test_hits_with_a_tie_for_the_lead_follows_kleinbergs_iteration(graph):
    weights, authority = nx.to_numpy_array(graph), np.ones(len(graph))
    for _ in range(500):
        authority = weights.T @ weights @ authority
        authority /= authority.sum()
    found = by_node(analysis.centrality(edges_of(graph)), "authority")
    assert found == pytest.approx(dict(enumerate(authority)))


def test_centrality_is_current_flow_closeness():
    graph = connected(0)
    closeness = nx.current_flow_closeness_centrality(graph, weight="weight")
    expected = {node: value * (len(graph) - 1) for node, value in closeness.items()}
    assert by_node(analysis.centrality(edges_of(graph)), "centrality") == pytest.approx(expected)


def test_a_small_component_is_not_central_and_a_lone_node_not_at_all():
    data = from_pairs("a:x a:y b:x b:y b:z c:z c:x d:far", movies="unrated")
    order = analysis.centrality(data).sort_values("centrality")
    assert order["id"].iloc[0] == "unrated"
    assert order["centrality"].iloc[0] == 0
    assert set(order["id"].iloc[1:3]) == {"d", "far"}
    remote = analysis.outliers(data)
    assert set(remote["id"].iloc[:2]) == {"d", "far"}
    assert "unrated" not in set(remote["id"])


def test_outliers_find_the_end_of_a_tail_and_a_group_that_keeps_to_itself():
    graph = nx.lollipop_graph(30, 3)
    graph.add_edges_from([*nx.complete_graph(range(40, 46)).edges, (40, 0)])
    assert analysis.outliers(edges_of(graph))["id"].iloc[0] == "32"
    isolated = analysis.outliers(edges_of(graph), relative=True)["id"].iloc[:6]
    assert set(isolated.astype(int)) == set(range(40, 46))


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        ({"source": [1], "target": [2]}, {"damping": 1.5}, "from 0 to 1"),
        ({"source": [1], "target": [2]}, {"damping": np.nan}, "from 0 to 1"),
        ({"source": [1], "target": [2]}, {"personalize": "9"}, "no node '9'"),
        ({"source": [1], "target": [2], "weight": [-1]}, {}, "zero or more"),
        ({"source": [1], "target": [2], "weight": [0]}, {}, "no edges"),
        ({"source": [1], "target": [None]}, {}, "in every row"),
        ({"from": [1], "to": [2]}, {}, "`source`"),
    ],
)
def test_bad_input_is_refused(edges, options, message):
    with pytest.raises(NeorecError, match=message):
        analysis.centrality(pd.DataFrame(edges), **options)
