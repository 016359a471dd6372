// Why this movie: its stored score, split up. With movieId null, the user's top pick.
// Rows add up to the score, but for those of kind 'evidence', which only support it
// or, for blend, are already counted in its parts' shares.
// `neorec explain` lists every contribution, for any movie.
WITH '42' AS userId, null AS movieId, 'blend' AS method
MATCH (user:User {userId: userId})
REMOVE user.neorecLock  // Changes nothing, but waits while a run commits this list.
WITH user, movieId, method, [(user)-[:RATED]->(rated) | rated] AS seen
MATCH (user)-[s:SCORE {method: method}]->(movie:Movie)
WHERE s.run STARTS WITH 'neorec-'
  AND (movie.movieId = movieId OR (movieId IS NULL AND
    (NOT movie IN seen OR EXISTS { (:ScoreRun {run: s.run, method: s.method, repeats: true}) })))
WITH movie, s ORDER BY s.rank LIMIT 1
MATCH (run:ScoreRun {run: s.run, method: s.method})
WITH movie, s, run, run.exact AND s.shares IS NULL AS summed,
     reduce(rest = s.score, x IN coalesce(s.shares, s.contributions) | rest - x) AS rest
UNWIND
  [i IN range(0, size(coalesce(s.shares, [])) - 1) |
    {part: run.parts[i], kind: 'share', amount: s.shares[i]}] +
  [i IN range(0, size(s.because) - 1) |
    {kind: CASE WHEN summed THEN 'contribution' ELSE 'evidence' END,
     key: s.because[i], amount: s.contributions[i]}] +
  CASE WHEN run.exact AND abs(rest) > 1e-5 * abs(s.score)
    THEN [{kind: 'rest', amount: rest}] ELSE [] END AS row
OPTIONAL MATCH (reason:Movie {movieId: row.key})
RETURN movie.title AS recommended, s.score AS score, coalesce(row.part, s.method) AS part,
       row.kind AS kind, row.key AS movie, reason.title AS title, row.amount AS contribution
