// One user's best unseen movies, each with the movies behind it.
// neorec's own SCOREs have a run that starts with 'neorec-'. A run with `repeats` may recommend
// a movie that the user already has. A reason is left out once its rating has been deleted.
WITH '42' AS userId, 'blend' AS method
// An id may lack its quotes.
WITH *, CASE WHEN EXISTS { (:User {userId: userId}) } THEN userId ELSE toString(userId) END AS userId
OPTIONAL CALL (*) {
  MATCH (user:User {userId: userId})
  REMOVE user.neorecLock  // Changes nothing, but waits while a run commits this list.
  WITH user, method, [(user)-[:RATED]->(rated) | rated] AS seen
  MATCH (user)-[s:SCORE {method: method}]->(movie:Movie)
  WHERE s.run STARTS WITH 'neorec-'
    AND (NOT movie IN seen OR EXISTS { (:ScoreRun {run: s.run, method: s.method, repeats: true}) })
  WITH user, seen, movie, s ORDER BY s.rank LIMIT 10
  WITH movie, s, COLLECT {
         UNWIND s.because AS key
         MATCH (reason:Movie {movieId: key})
         WHERE reason IN seen OR EXISTS { (user)-[:!SCORE]->(reason) }
         RETURN reason
       } AS behind
  RETURN s.rank AS rank, movie.movieId AS movie, movie.title AS title, s.score AS score,
         [reason IN behind | coalesce(reason.title, reason.movieId)] AS because,
         [reason IN behind | reason.movieId] AS becauseIds,
         CASE WHEN EXISTS { (:ScoreRun {run: s.run, method: s.method, exact: true}) }
           THEN 'exact shares' ELSE 'evidence only' END AS reasons
  ORDER BY rank
}
RETURN rank, movie,
       coalesce(title, movie, CASE
         WHEN NOT EXISTS { (:User {userId: userId}) }
           THEN 'No user has this id. Integer keys take no quotes.'
         WHEN NOT EXISTS { (:ScoreRun {method: method}) }
           THEN 'This method has no scores. Run: neorec score -m ' + method
         ELSE 'This user has no list. Try 10-late-user, or run: neorec score --changed'
       END) AS title,
       round(score, CASE WHEN abs(score) < 0.1 THEN 7 ELSE 3 END) AS score,
       because, becauseIds, reasons
