// One property of the movies that have it. Lists, such as embeddings, cannot be compared.
MATCH (movie:<movie>)
WITH movie.<movie_key> AS key, movie[$name] AS value
WHERE key IS NOT NULL AND toStringOrNull(value) IS NOT NULL
RETURN collect(key) AS keys, collect(value) AS values
