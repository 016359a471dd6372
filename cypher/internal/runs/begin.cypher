// One ScoreRun for each method of a run.
UNWIND $runs AS facts
MERGE (run:ScoreRun {run: facts.run, method: facts.method})
SET run += facts, run.status = 'running', run.started = datetime()
