// neorec's runs under every mapping, the newest first.
MATCH (run:ScoreRun) WHERE run.run STARTS WITH 'neorec-'
RETURN properties(run) AS run
ORDER BY run.started DESC, run.method
