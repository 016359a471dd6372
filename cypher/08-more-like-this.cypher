// The movies most like one movie.
WITH '1' AS movieId, 'blend' AS method
MATCH (:Movie {movieId: movieId})-[s:SIMILAR {method: method}]->(movie:Movie)
WHERE s.run STARTS WITH 'neorec-'
RETURN s.rank AS rank, movie.movieId AS movie, movie.title AS title, s.score AS score
ORDER BY rank LIMIT 10
