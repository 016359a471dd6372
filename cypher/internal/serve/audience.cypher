// The users whose stored lists hold a movie that they do not have yet.
MATCH (movie:<movie> {<movie_key>: $key})<-[s:SCORE {method: $method}]-(user:<user>)
WHERE s.run STARTS WITH 'neorec-' AND ($repeats OR NOT EXISTS { (user)-<rated>->(movie) })
RETURN user.<user_key> AS user, s.score AS score ORDER BY score DESC, toString(user) LIMIT $k
