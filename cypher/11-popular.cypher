// The most-rated movies, for someone with no history. Neo4j keeps these counts on each node.
OPTIONAL CALL () {
  MATCH (movie:Movie)
  WITH movie, COUNT { ()-[:RATED]->(movie) } AS score
  WHERE score > 0
  RETURN movie.movieId AS movie, movie.title AS title, score
  ORDER BY score DESC, movie LIMIT 10
}
RETURN movie, coalesce(title, movie, 'There are no ratings yet. Run: neorec demo') AS title, score
