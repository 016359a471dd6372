"""Small graphs for the tests, and the slow, obvious way to their commute times."""

import networkx as nx
import numpy as np
import pandas as pd

SLIDES = nx.Graph([(1, 4), (2, 5), (3, 4), (3, 5), (4, 6), (5, 6), (5, 7)])


def edges_of(graph):
    """An edge list that names an undirected edge in both directions."""
    return nx.to_pandas_edgelist(graph.to_directed())


def weighted(graph, seed):
    """The graph without its isolated nodes, with random weights."""
    graph = graph.edge_subgraph(graph.edges).copy()
    rng = np.random.default_rng(seed)
    nx.set_edge_attributes(graph, {edge: rng.uniform(0.5, 3) for edge in graph.edges}, "weight")
    return graph


def connected(seed, nodes=25):
    return weighted(nx.connected_watts_strogatz_graph(nodes, 4, 0.4, seed=seed), seed)


def ratings_graph(data):
    """A data set as networkx holds it, with nodes named (label, id)."""
    graph = nx.Graph()
    graph.add_nodes_from(("Movie", id) for id in data.movies.index)
    graph.add_nodes_from(("User", id) for id in data.users.index)
    graph.add_edges_from(
        (("User", r.user), ("Movie", r.movie)) for r in data.to_frame().itertuples()
    )
    genres = data.links["genre"]
    for movie, genre in zip(*genres.matrix.nonzero(), strict=True):
        graph.add_edge(("Movie", data.movies[movie]), ("Genre", genres.names[genre]))
    return graph


def by_node(table, column):
    return dict(zip(table["id"].astype(int), table[column], strict=True))


def axes_of(table):
    return table.filter(like="axis").to_numpy()


def commute_matrix(graph, ids):
    resistance = pd.DataFrame(nx.resistance_distance(graph, weight="weight", invert_weight=False))
    order = [int(id) for id in ids]
    return 2 * graph.size("weight") * resistance.loc[order, order].to_numpy()
