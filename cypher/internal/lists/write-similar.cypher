// Replaces some movies' neighbours for one method, in the steps that write-scores.cypher explains.
UNWIND $lists AS list
MATCH (source:<movie> {<movie_key>: list[0]})
WITH source, list[1] AS entries
CALL (source, entries) {
  MATCH (source)-[s:SIMILAR {method: $method}]->(movie:<movie>) WHERE s.run STARTS WITH 'neorec-'
  WITH s, entries[toString(movie.<movie_key>)] AS i
  RETURN collect([s, i]) AS old, collect(i) AS kept
}
CALL (entries, kept) {
  UNWIND [key IN keys(entries) | entries[key]] AS i
  WITH i WHERE NOT i IN kept
  MATCH (movie:<movie> {<movie_key>: $movie[i]})
  RETURN collect([movie, i]) AS new
}
WITH collect([source, old, new]) AS plans
MATCH (run:ScoreRun {run: $run, method: $method})
SET run.recent = [$batch] + coalesce(run.recent, [])[..63]
WITH plans, NOT $batch IN run.recent[1..] AS due
CALL (plans, due) {
  UNWIND CASE WHEN due THEN plans ELSE [] END AS plan
  CALL (plan) {
    UNWIND plan[1] AS pair
    WITH pair WHERE pair[1] IS NULL
    DELETE pair[0]
  }
  CALL (plan) {
    UNWIND plan[1] AS pair
    WITH pair[0] AS s, pair[1] AS i WHERE i IS NOT NULL
    SET s.run = $run, s.rank = $rank[i], s.score = $score[i]
  }
  UNWIND plan[2] AS pair
  WITH plan[0] AS source, pair[0] AS movie, pair[1] AS i
  CREATE (source)-[:SIMILAR {method: $method, run: $run, rank: $rank[i], score: $score[i]}]->(movie)
}
RETURN size(plans) AS found
