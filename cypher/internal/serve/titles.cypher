UNWIND $keys AS key
MATCH (movie:Movie {movieId: key})
RETURN key, coalesce(movie.title, key) AS title
