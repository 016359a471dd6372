MATCH (run:ScoreRun {status: 'removing'}) WHERE run.run STARTS WITH 'neorec-'
  AND ($runs IS NULL OR [run.run, run.method] IN $runs)
DETACH DELETE run
