// Every title, the most rated first, to look one up in.
MATCH (movie:Movie) WHERE movie.title IS NOT NULL AND movie.movieId IS NOT NULL
RETURN movie.movieId AS key, toStringOrNull(movie.title) AS title,
       toIntegerOrNull(movie.year) AS year
ORDER BY COUNT { (movie)<-[:RATED]-() } DESC, key
