// Those of the movies that are in one of the genres, if any are given, and within the years.
UNWIND $keys AS key
MATCH (movie:<movie> {<movie_key>: key})
WITH key, movie, toInteger(left(toStringOrNull(movie.<year>), 4)) AS year
WHERE ($first IS NULL OR year >= $first)
  AND ($last IS NULL OR year <= $last)
  AND (size($genres) = 0 OR EXISTS {
    (movie)-[:<in_genre>]->(genre:<genre>) WHERE toStringOrNull(genre.<genre_key>) IN $genres
  })
RETURN key
