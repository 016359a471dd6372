MATCH (movie:Movie)
RETURN collect(DISTINCT movie.movieId) AS keys
