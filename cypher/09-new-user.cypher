// A brand-new user, known only by a few movies that they like. Each votes for its neighbours.
// The score is the sum of those votes. `neorec recommend --liked` asks the whole model instead.
WITH ['1', '2', '3'] AS movieIds, 'blend' AS method
UNWIND movieIds AS key
MATCH (liked:Movie {movieId: key})-[s:SIMILAR {method: method}]->(movie:Movie)
WHERE NOT movie.movieId IN movieIds AND s.run STARTS WITH 'neorec-'
WITH movie, liked, s ORDER BY s.score DESC
WITH movie, sum(s.score) AS score, collect(liked)[..3] AS reasons
RETURN movie.movieId AS movie, movie.title AS title, score,
       [reason IN reasons | reason.title] AS because,
       [reason IN reasons | reason.movieId] AS becauseIds
ORDER BY score DESC, movie LIMIT 10
