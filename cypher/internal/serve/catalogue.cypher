// Every title, the most rated first, to look one up in.
MATCH (movie:<movie>) WHERE movie.<title> IS NOT NULL AND movie.<movie_key> IS NOT NULL
RETURN movie.<movie_key> AS key, toStringOrNull(movie.<title>) AS title,
       toIntegerOrNull(movie.<year>) AS year
ORDER BY COUNT { ()-<rated>->(movie) } DESC, key
