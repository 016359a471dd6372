// A user who arrived after the last run. Each movie that they liked votes for its neighbours.
// It needs no SCORE, so a rating counts as soon as it is written. likedFrom suits five stars.
WITH '42' AS userId, 'blend' AS method, 3.5 AS likedFrom
// An id may lack its quotes.
WITH *, CASE WHEN EXISTS { (:User {userId: userId}) } THEN userId ELSE toString(userId) END AS userId
OPTIONAL CALL (*) {
  MATCH (user:User {userId: userId})
  WITH user, method, likedFrom, [(user)-[:RATED]->(rated) | rated] AS seen
  MATCH (user)-[r:RATED]->(liked:Movie) WHERE coalesce(r.rating, likedFrom) >= likedFrom
  WITH DISTINCT liked, method, seen
  MATCH (liked)-[s:SIMILAR {method: method}]->(movie:Movie)
  WHERE s.run STARTS WITH 'neorec-'
    AND (NOT movie IN seen OR EXISTS { (:ScoreRun {run: s.run, method: s.method, repeats: true}) })
  WITH movie, liked, s ORDER BY s.score DESC
  WITH movie, sum(s.score) AS score, collect(liked)[..3] AS reasons
  RETURN movie.movieId AS movie, movie.title AS title, score,
         [reason IN reasons | coalesce(reason.title, reason.movieId)] AS because,
         [reason IN reasons | reason.movieId] AS becauseIds
  ORDER BY score DESC, movie LIMIT 10
}
RETURN movie,
       coalesce(title, movie, CASE
         WHEN NOT EXISTS { (:User {userId: userId}) }
           THEN 'No user has this id. Integer keys take no quotes.'
         WHEN NOT EXISTS { (:ScoreRun {method: method, similar: true}) }
           THEN 'Only the first method of a run finds similar movies. Try that one, or run: ' +
                'neorec score -m ' + method
         ELSE 'No rating of ' + likedFrom + ' or more leads to an unseen movie. ' +
              'Lower likedFrom, or try 11-popular.'
       END) AS title,
       round(score, CASE WHEN abs(score) < 0.1 THEN 7 ELSE 3 END) AS score,
       because, becauseIds
