// A corner of the graph: one user's ratings and offers, and their genres.
// In the files that follow, edit the first WITH line.
MATCH (user:User) WHERE EXISTS { (user)-[:RATED]->() }
WITH user LIMIT 1
WITH COLLECT { MATCH path = (user)-[:RATED]->(:Movie) RETURN path LIMIT 8 } +
     COLLECT {
       MATCH path = (user)-[s:SCORE {rank: 1}]->(movie:Movie)
       WHERE s.run STARTS WITH 'neorec-' AND (NOT EXISTS { (user)-[:RATED]->(movie) }
         OR EXISTS { (:ScoreRun {run: s.run, method: s.method, repeats: true}) })
       RETURN path
     } AS paths
UNWIND paths AS path
WITH path, last(nodes(path)) AS movie
OPTIONAL MATCH genre = (movie)-[:IN_GENRE]->(:Genre)
RETURN path, genre
