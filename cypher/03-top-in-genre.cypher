// One user's best unseen movies in a genre.
// This filters the stored list, so it may come up short. `neorec recommend --genre` fills it.
WITH '42' AS userId, 'Thriller' AS genre, 'blend' AS method
// An id may lack its quotes.
WITH *, CASE WHEN EXISTS { (:User {userId: userId}) } THEN userId ELSE toString(userId) END AS userId
OPTIONAL CALL (*) {
  MATCH (user:User {userId: userId})
  REMOVE user.neorecLock  // Changes nothing, but waits while a run commits this list.
  WITH user, genre, method, [(user)-[:RATED]->(rated) | rated] AS seen
  MATCH (user)-[s:SCORE {method: method}]->(movie:Movie)
  WHERE s.run STARTS WITH 'neorec-'
    AND (NOT movie IN seen OR EXISTS { (:ScoreRun {run: s.run, method: s.method, repeats: true}) })
  WITH movie, s, genre, [(movie)-[:IN_GENRE]->(g:Genre) | g.name] AS genres
  WHERE any(one IN genres WHERE toLower(one) = toLower(genre))
  RETURN s.rank AS rank, movie.movieId AS movie, movie.title AS title, s.score AS score, genres
  ORDER BY rank LIMIT 10
}
RETURN rank, movie,
       coalesce(title, movie, CASE
         WHEN NOT EXISTS { (:User {userId: userId}) }
           THEN 'No user has this id. Integer keys take no quotes.'
         WHEN NOT EXISTS { (:ScoreRun {method: method}) }
           THEN 'This method has no scores. Run: neorec score -m ' + method
         ELSE "Nothing on this user's list has this genre. 02-top shows the list."
       END) AS title,
       round(score, CASE WHEN abs(score) < 0.1 THEN 7 ELSE 3 END) AS score, genres
