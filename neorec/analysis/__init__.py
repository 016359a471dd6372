"""The analysis of a graph: centrality, embeddings, clusters, outliers and a map.

Each function takes a Dataset, a DataFrame of `source`, `target` and optionally `weight`, or the
`neighbour_graph` of a table of points, and answers in the graph's own ids.
"""

from neorec.analysis.clustering import Clusters, clusters
from neorec.analysis.coordinates import correspondence, embedding, principal_components
from neorec.analysis.importance import centrality, outliers
from neorec.analysis.map_page import movie_map
from neorec.analysis.network import Network
from neorec.analysis.point_graph import neighbour_graph
from neorec.analysis.proximity import commute_times, discriminant, nearest

__all__ = [
    "Clusters",
    "Network",
    "centrality",
    "clusters",
    "commute_times",
    "correspondence",
    "discriminant",
    "embedding",
    "movie_map",
    "nearest",
    "neighbour_graph",
    "outliers",
    "principal_components",
]
