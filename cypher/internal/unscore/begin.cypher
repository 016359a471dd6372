// Until they are deleted, last of all, these runs show that their lists are on the way out.
MATCH (run:ScoreRun)
WHERE run.run STARTS WITH $ours AND ($methods IS NULL OR run.method IN $methods)
SET run.status = 'removing'
