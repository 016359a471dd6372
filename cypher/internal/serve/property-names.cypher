// What some movies have that a condition could compare.
MATCH (movie:<movie>) WITH movie LIMIT 1000
UNWIND [name IN keys(movie) WHERE toStringOrNull(movie[name]) IS NOT NULL] AS name
RETURN collect(DISTINCT name) AS names
