// Those of the movies that are in one of the genres, if any are given, and within the years.
UNWIND $keys AS key
MATCH (movie:Movie {movieId: key})
WITH key, movie, toInteger(left(toStringOrNull(movie.year), 4)) AS year
WHERE ($first IS NULL OR year >= $first)
  AND ($last IS NULL OR year <= $last)
  AND (size($genres) = 0 OR EXISTS {
    (movie)-[:IN_GENRE]->(genre:Genre) WHERE toStringOrNull(genre.name) IN $genres
  })
RETURN key
