// A user's favourite movies, the best known first among equals.
MATCH (:<user> {<user_key>: $key})-<event>->(movie:<movie>)
WITH movie, <event_rating> AS rating
ORDER BY rating IS NULL, rating DESC, COUNT { ()-<rated>->(movie) } DESC, movie.<movie_key> LIMIT $k
RETURN coalesce(movie.<title>, movie.<movie_key>) AS title, rating, COLLECT {
  MATCH (movie)-[:<in_genre>]->(g:<genre>) RETURN g.<genre_key> AS name ORDER BY name
} AS genres
