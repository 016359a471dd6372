// A brand-new user, known only by a few movies that they like. Each votes for its neighbours.
// The score is the sum of those votes. `neorec recommend --liked` asks the whole model instead.
WITH ['1', '2', '3'] AS movieIds, 'blend' AS method
// An id may lack its quotes, and a title that fits one movie stands for its id.
WITH *, [id IN movieIds | CASE
  WHEN EXISTS { (:Movie {movieId: id}) } THEN [id]
  WHEN id IS :: INTEGER THEN [toString(id)]
  ELSE COLLECT { MATCH (m:Movie) WHERE toLower(m.title + ' (') STARTS WITH toLower(id + ' (')
                 RETURN m.movieId }
END] AS found
WITH *, [ids IN found WHERE size(ids) = 1 | ids[0]] AS movieIds
OPTIONAL CALL (*) {
  MATCH (liked:Movie)-[s:SIMILAR {method: method}]->(movie:Movie)
  WHERE liked.movieId IN movieIds AND NOT movie.movieId IN movieIds
    AND s.run STARTS WITH 'neorec-'
  WITH movie, liked, s ORDER BY s.score DESC
  WITH movie, sum(s.score) AS score, collect(liked)[..3] AS reasons
  RETURN movie.movieId AS movie, movie.title AS title, score,
         [reason IN reasons | coalesce(reason.title, reason.movieId)] AS because,
         [reason IN reasons | reason.movieId] AS becauseIds
  ORDER BY score DESC, movie LIMIT 10
}
RETURN movie,
       coalesce(title, movie, CASE
         WHEN NOT EXISTS { (liked:Movie) WHERE liked.movieId IN movieIds }
           THEN 'No single movie fits these. Try 13-find-movie. Integer keys take no quotes.'
         WHEN NOT EXISTS { (:ScoreRun {method: method, similar: true}) }
           THEN 'Only the first method of a run finds similar movies. Try that one, or run: ' +
                'neorec score -m ' + method
         ELSE 'The last run found no movie like these. Try 11-popular.'
       END) AS title,
       round(score, CASE WHEN abs(score) < 0.1 THEN 7 ELSE 3 END) AS score,
       because, becauseIds
