// A user's favourite movies, the best known first among equals.
MATCH (:User {userId: $key})-[r:RATED]->(movie:Movie)
WITH movie, r ORDER BY r.rating IS NULL, r.rating DESC, COUNT { (movie)<-[:RATED]-() } DESC,
                       movie.movieId
LIMIT $k
RETURN coalesce(movie.title, movie.movieId) AS title, r.rating AS rating,
       COLLECT { MATCH (movie)-[:IN_GENRE]->(g:Genre) RETURN g.name ORDER BY g.name } AS genres
