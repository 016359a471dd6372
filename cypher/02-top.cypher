// One user's best unseen movies, each with the movies behind it.
// A run named neorec-... tells neorec's SCOREs from another tool's. One with repeats may offer
// what the user has already.
WITH '42' AS userId, 'blend' AS method
MATCH (user:User {userId: userId})
REMOVE user.neorecLock  // Changes nothing, but waits while a run commits this list.
WITH user, method, [(user)-[:RATED]->(rated) | rated] AS seen
MATCH (user)-[s:SCORE {method: method}]->(movie:Movie)
WHERE s.run STARTS WITH 'neorec-'
  AND (NOT movie IN seen OR EXISTS { (:ScoreRun {run: s.run, method: s.method, repeats: true}) })
WITH movie, s ORDER BY s.rank LIMIT 10
RETURN s.rank AS rank, movie.movieId AS movie, movie.title AS title, s.score AS score,
       COLLECT {
         UNWIND s.because AS key
         MATCH (reason:Movie {movieId: key}) RETURN reason.title
       } AS because,
       s.because AS becauseIds,
       CASE WHEN EXISTS { (:ScoreRun {run: s.run, method: s.method, exact: true}) }
         THEN 'exact shares' ELSE 'evidence only' END AS reasons
ORDER BY rank
