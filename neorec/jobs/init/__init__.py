"""`neorec init`: finding the users, movies and events in a graph, and proposing a mapping."""
