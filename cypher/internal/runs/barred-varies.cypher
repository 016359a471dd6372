// A run's lists no longer all lack the same movies, so no digest describes them.
MATCH (run:ScoreRun {run: $run, method: $method})
SET run.barred = 'varies'
