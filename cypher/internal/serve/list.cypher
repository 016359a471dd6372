// A user's stored list, with the movies that they have rated since marked as seen.
MATCH (user:<user> {<user_key>: $key})
WITH user, [(user)-<rated>->(rated) | rated] AS seen
MATCH (user)-[s:SCORE {method: $method}]->(movie:<movie>) WHERE s.run STARTS WITH 'neorec-'
MATCH (run:ScoreRun {run: s.run, method: $method})
RETURN movie.<movie_key> AS movie, movie IN seen AND NOT coalesce(run.repeats, false) AS seen,
       s.score AS score, s.because AS because,
       s.contributions AS contributions, s.shares AS shares, run.top AS top, run.parts AS parts
ORDER BY s.rank
