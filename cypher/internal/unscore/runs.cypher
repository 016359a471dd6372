MATCH (run:ScoreRun {status: 'removing'}) WHERE run.run STARTS WITH $ours
  AND ($methods IS NULL OR run.method IN $methods)
DETACH DELETE run
