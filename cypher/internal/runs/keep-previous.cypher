// Before a run completes: keeps the record of the one that it replaces, for a rollback. A rollback
// keeps none, and uses up the record that it restores.
MATCH (run:ScoreRun {run: $run, method: $method})
MATCH (old:ScoreRun {method: $method, status: 'complete'})
WHERE old <> run AND old.scope IN $scopes AND old.run STARTS WITH 'neorec-'
CALL (run, old) {
  MATCH (kept:NeorecPreviousRun {method: $method, scope: run.scope})
  WHERE coalesce(run.restored, '') <> old.run
  DELETE kept
}
WITH run, old WHERE run.restored IS NULL
CREATE (kept:NeorecPreviousRun)
SET kept = properties(old), kept.scope = run.scope, kept.status = 'previous'
