MATCH (movie:<movie>) WITH id(movie) AS id, toStringOrNull(movie.<movie_key>) AS key ORDER BY id
RETURN collect(id) AS ids, collect(key) AS keys
