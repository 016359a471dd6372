MATCH (movie:<movie>)
WITH movie, COUNT { ()-<rated>->(movie) } AS score WHERE score > 0
RETURN movie.<movie_key> AS movie, score ORDER BY score DESC, movie LIMIT $k
