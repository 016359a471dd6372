// Says why the runs that never finished stopped. A run that has lost the lock changes nothing.
MATCH (run:ScoreRun {status: 'running'})
WHERE run.run STARTS WITH 'neorec-' AND EXISTS { (:NeorecLease {lease: $lease}) }
SET run.status = $status, run.recent = null
