MATCH (run:NeorecPreviousRun)
RETURN properties(run) AS run ORDER BY run.started DESC, run.method
