"""Writing users, movies and ratings into the graph, and taking them out again."""
