// Each of the $liked movies votes for its neighbours.
MATCH (liked:<movie>)-[s:SIMILAR {method: $method}]->(movie:<movie>)
WHERE liked.<movie_key> IN $liked AND s.run STARTS WITH 'neorec-'
WITH movie, liked, s ORDER BY s.score DESC
RETURN movie.<movie_key> AS movie, sum(s.score) AS score, collect(liked.<movie_key>)[..3] AS because
ORDER BY score DESC, movie
