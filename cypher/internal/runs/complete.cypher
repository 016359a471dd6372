// Completes a run, and deletes the method's earlier runs unless a list of theirs is left.
// That takes a search only if this run did not reach every node.
MATCH (run:ScoreRun {run: $run, method: $method})
SET run.status = 'complete', run.finished = datetime(), run.recent = null
WITH run, $users >= COUNT { (:<user>) } AS everyUser, $movies >= COUNT { (:<movie>) } AS everyMovie
MATCH (old:ScoreRun {method: $method})
WHERE old <> run AND old.scope IN $scopes AND old.run STARTS WITH 'neorec-'
SET old.status = 'superseded'
WITH old, everyUser, everyMovie
CALL (old, everyUser) {
  WITH * WHERE NOT everyUser
  MATCH ()-[s:SCORE {run: old.run, method: $method}]->()
  WITH s LIMIT 1
  RETURN count(s) AS scores
}
CALL (old, everyMovie) {
  WITH * WHERE old.similar AND NOT everyMovie
  MATCH ()-[s:SIMILAR {run: old.run, method: $method}]->()
  WITH s LIMIT 1
  RETURN count(s) AS neighbours
}
WITH old WHERE scores + neighbours = 0
DELETE old
