// The methods side by side: what each would offer one user first.
WITH '42' AS userId, 5 AS k
// An id may lack its quotes.
WITH *, CASE WHEN EXISTS { (:User {userId: userId}) } THEN userId ELSE toString(userId) END AS userId
OPTIONAL CALL (*) {
  MATCH (user:User {userId: userId})
  REMOVE user.neorecLock  // Changes nothing, but waits while a run commits this list.
  WITH user, k, [(user)-[:RATED]->(rated) | rated] AS seen
  MATCH (user)-[s:SCORE]->(movie:Movie)
  WHERE s.run STARTS WITH 'neorec-'
    AND (NOT movie IN seen OR EXISTS { (:ScoreRun {run: s.run, method: s.method, repeats: true}) })
  WITH s, movie, k ORDER BY s.rank
  WITH s.method AS method, k, collect(coalesce(movie.title, movie.movieId)) AS titles
  RETURN method, titles[..k] AS titles
  ORDER BY method
}
RETURN method,
       coalesce(titles, CASE
         WHEN NOT EXISTS { (:User {userId: userId}) }
           THEN 'No user has this id. Integer keys take no quotes.'
         ELSE 'This user has no list. Try 10-late-user, or run: neorec score --changed'
       END) AS titles
