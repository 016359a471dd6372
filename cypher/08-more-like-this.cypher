// The movies most like one movie.
WITH '1' AS movieId, 'blend' AS method
OPTIONAL CALL (*) {
  MATCH (source:Movie {movieId: movieId})
  REMOVE source.neorecLock  // Changes nothing, but waits while a run commits this list.
  WITH source, method
  MATCH (source)-[s:SIMILAR {method: method}]->(movie:Movie)
  WHERE s.run STARTS WITH 'neorec-'
  RETURN s.rank AS rank, movie.movieId AS movie, movie.title AS title, s.score AS score
  ORDER BY rank LIMIT 10
}
RETURN rank, movie,
       coalesce(title, movie, CASE
         WHEN NOT EXISTS { (:Movie {movieId: movieId}) }
           THEN "No movie has this id. 13-find-movie looks one up. Mind the quotes: '7' is not 7."
         WHEN NOT EXISTS { (:ScoreRun {method: method, similar: true}) }
           THEN 'Only the first method of a run finds similar movies. Try that one, or run: ' +
                'neorec score -m ' + method
         ELSE 'The last run found no movie like this one.'
       END) AS title,
       round(score, CASE WHEN abs(score) < 0.1 THEN 7 ELSE 3 END) AS score
