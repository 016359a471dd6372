// The movies most like one movie.
WITH '1' AS movieId, 'blend' AS method
// An id may lack its quotes, and a title that fits one movie stands for its id.
WITH *, CASE
  WHEN EXISTS { (:Movie {movieId: movieId}) } THEN [movieId]
  WHEN movieId IS :: INTEGER THEN [toString(movieId)]
  ELSE COLLECT { MATCH (m:Movie) WHERE toLower(m.title + ' (') STARTS WITH toLower(movieId + ' (')
                 RETURN m.movieId }
END AS found
WITH *, CASE size(found) WHEN 1 THEN found[0] ELSE movieId END AS movieId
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
           THEN 'No single movie fits this. Try 13-find-movie. Integer keys take no quotes.'
         WHEN NOT EXISTS { (:ScoreRun {method: method, similar: true}) }
           THEN 'Only the first method of a run finds similar movies. Try that one, or run: ' +
                'neorec score -m ' + method
         ELSE 'The last run found no movie like this one.'
       END) AS title,
       round(score, CASE WHEN abs(score) < 0.1 THEN 7 ELSE 3 END) AS score
