// Why, as a picture. The user, the movie, the rated movies behind it and the genres they share.
// With movieId null, the user's top pick. `reasons` says whether the reasons are exact.
WITH '42' AS userId, null AS movieId, 'blend' AS method
// An id may lack its quotes, and a title that fits one movie stands for its id.
WITH *, CASE WHEN EXISTS { (:User {userId: userId}) } THEN userId ELSE toString(userId) END AS userId
WITH *, CASE
  WHEN movieId IS NULL OR EXISTS { (:Movie {movieId: movieId}) } THEN [movieId]
  WHEN movieId IS :: INTEGER THEN [toString(movieId)]
  ELSE COLLECT { MATCH (m:Movie) WHERE toLower(m.title + ' (') STARTS WITH toLower(movieId + ' (')
                 RETURN m.movieId }
END AS found
WITH *, CASE size(found) WHEN 1 THEN found[0] ELSE movieId END AS movieId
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
           THEN 'No user has this id. Integer keys take no quotes.'
         WHEN NOT EXISTS { (:ScoreRun {method: method}) }
           THEN 'This method has no scores. Run: neorec score -m ' + method
         WHEN movieId IS NULL
           THEN 'This user has no list. Try 10-late-user, or run: neorec score --changed'
         WHEN NOT EXISTS { (:Movie {movieId: movieId}) }
           THEN 'No single movie fits this. Try 13-find-movie. Integer keys take no quotes.'
         ELSE "This movie is not on this user's list. neorec explain takes any movie."
       END) AS reasons
