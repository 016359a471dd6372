// Why, as a picture. The user, the movie, the rated movies behind it and the genres they share.
// With movieId null, the user's top pick. `reasons` says whether the reasons are exact.
WITH '42' AS userId, null AS movieId, 'blend' AS method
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
