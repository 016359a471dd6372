// The movies that anybody has, the most rated first.
MATCH (movie:<movie>)
WITH movie.<movie_key> AS key, COUNT { ()-<rated>->(movie) } AS score
WHERE score > 0 AND key IS NOT NULL
WITH key, score ORDER BY score DESC, key
RETURN collect(key) AS keys, collect(score) AS scores
