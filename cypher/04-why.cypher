// Why this movie: what each of the user's movies adds to its score.
// With movieId null, the user's top pick. The rows add up to the score, unless their kind is
// 'evidence': those only support it. `neorec explain` gives every part, for any movie.
WITH '42' AS userId, null AS movieId, 'blend' AS method
// An id may lack its quotes, and a title that fits one movie stands for its id.
WITH *, CASE WHEN EXISTS { (:User {userId: userId}) } THEN userId ELSE toString(userId) END AS userId
WITH *, CASE
  WHEN movieId IS NULL OR EXISTS { (:Movie {movieId: movieId}) } THEN [movieId]
  WHEN movieId IS :: INTEGER THEN [toString(movieId)]
  ELSE COLLECT { MATCH (m:Movie) WHERE toLower(m.title + ' (') STARTS WITH toLower(movieId + ' (')
                 RETURN m.movieId }
END AS found
WITH *, CASE size(found) WHEN 1 THEN found[0] ELSE movieId END AS movieId
OPTIONAL CALL (*) {
  MATCH (user:User {userId: userId})
  REMOVE user.neorecLock  // Changes nothing, but waits while a run commits this list.
  WITH user, movieId, method, [(user)-[:RATED]->(rated) | rated] AS seen
  MATCH (user)-[s:SCORE {method: method}]->(movie:Movie)
  WHERE s.run STARTS WITH 'neorec-'
    AND (movie.movieId = movieId OR (movieId IS NULL AND
      (NOT movie IN seen OR EXISTS { (:ScoreRun {run: s.run, method: s.method, repeats: true}) })))
  WITH user, seen, movie, s ORDER BY s.rank LIMIT 1
  MATCH (run:ScoreRun {run: s.run, method: s.method})
  WITH movie, s, run, COLLECT {
         UNWIND range(0, size(s.because) - 1) AS i
         MATCH (reason:Movie {movieId: s.because[i]})
         WHERE reason IN seen OR EXISTS { (user)-[:!SCORE]->(reason) }
         RETURN {kind: CASE WHEN run.exact THEN 'contribution' ELSE 'evidence' END,
                 reason: reason, amount: s.contributions[i]}
       } AS rows
  WITH *, reduce(rest = s.score, row IN rows | rest - row.amount) AS rest
  UNWIND rows + CASE WHEN rows = [] OR (run.exact AND abs(rest) > 1e-5 * abs(s.score))
                  THEN [{kind: 'rest', amount: rest}] ELSE [] END AS row
  WITH movie, s, row, row.reason AS reason
  RETURN coalesce(movie.title, movie.movieId) AS recommended, s.score AS score, s.method AS part,
         row.kind AS kind, reason.movieId AS movie, reason.title AS title,
         row.amount AS contribution
}
RETURN coalesce(recommended, CASE
         WHEN NOT EXISTS { (:User {userId: userId}) }
           THEN 'No user has this id. Integer keys take no quotes.'
         WHEN NOT EXISTS { (:ScoreRun {method: method}) }
           THEN 'This method has no scores. Run: neorec score -m ' + method
         WHEN movieId IS NULL
           THEN 'This user has no list. Try 10-late-user, or run: neorec score --changed'
         WHEN NOT EXISTS { (:Movie {movieId: movieId}) }
           THEN 'No single movie fits this. Try 13-find-movie. Integer keys take no quotes.'
         ELSE "This movie is not on this user's list. neorec explain takes any movie."
       END) AS recommended,
       round(score, CASE WHEN abs(score) < 0.1 THEN 7 ELSE 3 END) AS score,
       CASE kind WHEN 'rest' THEN 'Everything else' ELSE coalesce(title, movie) END AS title,
       round(contribution, CASE WHEN abs(contribution) < 0.1 THEN 7 ELSE 3 END) AS contribution,
       kind, movie, part
