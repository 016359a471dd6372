// Every movie's key, title and year, and each genre's movies.
RETURN COLLECT {
  MATCH (movie:<movie>) WHERE movie.<movie_key> IS NOT NULL
  RETURN [movie.<movie_key>, movie.<title>, toStringOrNull(movie.<year>)]
} AS movies, COLLECT {
  MATCH (genre:<genre>) WHERE genre.<genre_key> IS NOT NULL
  RETURN [genre.<genre_key>, [(genre)-[:<in_genre>]-(movie:<movie>) | movie.<movie_key>]]
} AS genres, COUNT { (:<movie>) } AS count
