// Add a rating or change one, for a user who may be new. This writes to the graph.
// 10-late-user counts it at once, and the stored lists do after `neorec score --changed`.
WITH 'me' AS userId, '24' AS movieId, 5.0 AS stars
OPTIONAL CALL (*) {
  MATCH (movie:Movie {movieId: movieId})
  WHERE valueType(userId) = valueType(head(COLLECT { MATCH (u:User) RETURN u.userId LIMIT 1 }))
  MERGE (user:User {userId: userId})
  MERGE (user)-[r:RATED]->(movie)
  SET r.rating = toFloat(stars), r.timestamp = timestamp() / 1000
  RETURN movie.movieId AS movie, movie.title AS title, r.rating AS rating
}
RETURN userId AS user, movie,
       coalesce(title, movie, CASE
         WHEN NOT EXISTS { (:Movie {movieId: movieId}) }
           THEN "No movie has this id. 13-find-movie looks one up. Mind the quotes: '7' is not 7."
         ELSE "This id is not written like the other users'. Mind the quotes: '7' is not 7."
       END) AS title, rating
