// Kept beside the ScoreRun and not on it, so that Browser can still show that.
MERGE (saved:NeorecFingerprints {run: $run, method: $method})
SET saved.users = $users, saved.totals = $totals, saved.listless = $listless,
    saved.refreshed = $refreshed
