MATCH (:<movie> {<movie_key>: $key})-[s:SIMILAR {method: $method}]->(movie:<movie>)
WHERE s.run STARTS WITH 'neorec-'
RETURN movie.<movie_key> AS movie, s.score AS score ORDER BY s.rank
