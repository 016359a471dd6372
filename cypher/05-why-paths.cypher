// Why, as a picture. The user, the movie, the rated movies behind it and the genres they share.
// With movieId null, the user's top pick. `reasons` says whether the reasons are exact.
WITH '42' AS userId, null AS movieId, 'blend' AS method
OPTIONAL CALL (*) {
  MATCH (user:User {userId: userId})
  REMOVE user.neorecLock  // Changes nothing, but waits while a run commits this list.
  WITH user, movieId, method, [(user)-[:RATED]->(rated) | rated] AS seen
  MATCH offer = (user)-[s:SCORE {method: method}]->(movie:Movie)
  WHERE s.run STARTS WITH 'neorec-'
    AND (movie.movieId = movieId OR (movieId IS NULL AND
      (NOT movie IN seen OR EXISTS { (:ScoreRun {run: s.run, method: s.method, repeats: true}) })))
  WITH user, offer, movie, s ORDER BY s.rank LIMIT 1
  MATCH (run:ScoreRun {run: s.run, method: s.method})
  OPTIONAL MATCH history = (user)-[:RATED]->(reason:Movie) WHERE reason.movieId IN s.because
  RETURN offer, history,
         [link = (reason)-[:IN_GENRE]->(:Genre)<-[:IN_GENRE]-(movie) | link] AS sharedGenres,
         CASE WHEN run.exact THEN 'exact shares' ELSE 'evidence only' END AS reasons
}
RETURN offer, history, sharedGenres,
       coalesce(reasons, CASE
         WHEN NOT EXISTS { (:User {userId: userId}) }
           THEN "No user has this id. Mind the quotes: '7' is not 7."
         WHEN NOT EXISTS { (:ScoreRun {method: method}) }
           THEN 'This method has no scores. Run: neorec score -m ' + method
         WHEN movieId IS NULL
           THEN 'This user has no list. Try 10-late-user, or run: neorec score --changed'
         WHEN NOT EXISTS { (:Movie {movieId: movieId}) }
           THEN "No movie has this id. 13-find-movie looks one up. Mind the quotes: '7' is not 7."
         ELSE "This movie is not on this user's list. neorec explain takes any movie."
       END) AS reasons
