"""The numerical core: data sets, Laplacian algebra and ranking. It knows nothing of Neo4j."""
