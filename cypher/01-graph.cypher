// A corner of the graph: some of one user's ratings and recommendations, and their genres.
// In the files that follow, edit the first WITH line. The query itself is inside OPTIONAL CALL.
// The lines around it look up titles, round scores, and give a hint when there are no rows.
OPTIONAL CALL () {
  MATCH (user:User) WHERE EXISTS { (user)-[:RATED]->() }
  WITH user LIMIT 1
  WITH COLLECT { MATCH path = (user)-[:RATED]->(:Movie) RETURN path LIMIT 4 } +
       COLLECT {
         MATCH path = (user)-[s:SCORE]->(movie:Movie)
         WHERE s.run STARTS WITH 'neorec-' AND (NOT EXISTS { (user)-[:RATED]->(movie) }
           OR EXISTS { (:ScoreRun {run: s.run, method: s.method, repeats: true}) })
         RETURN path ORDER BY s.method, s.rank LIMIT 2
       } AS paths
  UNWIND paths AS path
  WITH path, last(nodes(path)) AS movie
  OPTIONAL MATCH genre = (movie)-[:IN_GENRE]->(:Genre)
  RETURN path, genre
}
RETURN coalesce(path, 'There are no ratings yet. Run: neorec demo') AS path, genre
