MATCH (run:ScoreRun|NeorecPreviousRun {run: $run, method: $method})
SET run += $changes
