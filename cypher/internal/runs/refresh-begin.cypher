// Notes whose lists are about to change, so that a refresh that dies is finished by the next.
MATCH (run:ScoreRun {run: $run, method: $method})
SET run.pending = $users, run.recent = null
