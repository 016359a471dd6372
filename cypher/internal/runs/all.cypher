// neorec's runs under every mapping, the newest first. `recent` changes with every batch.
MATCH (run:ScoreRun) WHERE run.run STARTS WITH 'neorec-'
RETURN run {.*, recent: null} AS run
ORDER BY run.started DESC, run.method
