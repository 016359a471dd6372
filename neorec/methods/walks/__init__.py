"""Methods that measure the distance from a user to a movie in the graph."""
