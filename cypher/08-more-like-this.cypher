// The movies most like one movie.
WITH '1' AS movieId, 'blend' AS method
MATCH (source:Movie {movieId: movieId})
REMOVE source.neorecLock  // Changes nothing, but waits while a run commits this list.
WITH source, method
MATCH (source)-[s:SIMILAR {method: method}]->(movie:Movie)
WHERE s.run STARTS WITH 'neorec-'
RETURN s.rank AS rank, movie.movieId AS movie, movie.title AS title, s.score AS score
ORDER BY rank LIMIT 10
