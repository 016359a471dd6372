// Where two methods disagree most about one user. A null rank is off that method's list.
WITH '42' AS userId, 'blend' AS method, 'commute' AS otherMethod
// An id may lack its quotes.
WITH *, CASE WHEN EXISTS { (:User {userId: userId}) } THEN userId ELSE toString(userId) END AS userId
OPTIONAL CALL (*) {
  MATCH (user:User {userId: userId})
  REMOVE user.neorecLock  // Changes nothing, but waits while a run commits this list.
  WITH user, method, otherMethod, [(user)-[:RATED]->(rated) | rated] AS seen
  MATCH (user)-[s:SCORE]->(movie:Movie)
  WHERE s.method IN [method, otherMethod] AND s.run STARTS WITH 'neorec-'
    AND (NOT movie IN seen OR EXISTS { (:ScoreRun {run: s.run, method: s.method, repeats: true}) })
  WITH movie, min(CASE s.method WHEN method THEN s.rank END) AS rank,
              min(CASE s.method WHEN otherMethod THEN s.rank END) AS otherRank
  // Reciprocal ranks: a difference near the top of a list counts most.
  WITH *, abs(coalesce(1.0 / rank, 0) - coalesce(1.0 / otherRank, 0)) AS disagreement
  RETURN movie.movieId AS movie, movie.title AS title, rank, otherRank, disagreement
  ORDER BY disagreement DESC, movie LIMIT 10
}
RETURN movie,
       coalesce(title, movie, CASE
         WHEN NOT EXISTS { (:User {userId: userId}) }
           THEN 'No user has this id. Integer keys take no quotes.'
         WHEN NOT EXISTS { (:ScoreRun {method: method}) }
           THEN 'This method has no scores. Run: neorec score -m ' + method
         ELSE 'This user has no list. Try 10-late-user, or run: neorec score --changed'
       END) AS title,
       rank, otherRank, round(disagreement, 3) AS disagreement
