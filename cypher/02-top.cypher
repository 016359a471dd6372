// One user's best unseen movies, each with the movies behind it.
// The ScoreRun keeps out another tool's SCOREs, and knows whether reasons are exact.
WITH '42' AS userId, 'blend' AS method
MATCH (user:User {userId: userId})
WITH user, method, [(user)-[:RATED]->(rated) | rated] AS seen
MATCH (user)-[s:SCORE {method: method}]->(movie:Movie)
WHERE NOT movie IN seen
MATCH (run:ScoreRun {run: s.run, method: method})
WITH movie, s, run ORDER BY s.rank LIMIT 10
RETURN s.rank AS rank, movie.movieId AS movie, movie.title AS title, s.score AS score,
       COLLECT {
         UNWIND s.because AS key
         MATCH (reason:Movie {movieId: key}) RETURN reason.title
       } AS because,
       s.because AS becauseIds,
       CASE WHEN run.exact THEN 'exact shares' ELSE 'evidence only' END AS reasons
ORDER BY rank
