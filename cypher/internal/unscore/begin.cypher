// Until they are deleted, last of all, these runs show that their lists are on the way out.
MATCH (run:ScoreRun)
WHERE run.run STARTS WITH 'neorec-' AND ($runs IS NULL OR [run.run, run.method] IN $runs)
SET run.status = 'removing'
WITH count(run) AS removing
MATCH (kept:NeorecPreviousRun)
WHERE NOT EXISTS {
  MATCH (run:ScoreRun {method: kept.method, scope: kept.scope}) WHERE run.status <> 'removing'
}
DELETE kept
