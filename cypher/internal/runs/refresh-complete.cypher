// `movies` stays as it was at the fit, since a refresh cannot bring in new ones.
MATCH (run:ScoreRun {run: $run, method: $method})
SET run.refreshed = datetime(), run.refreshedUsers = $refreshedUsers, run.users = $users,
    run.ratings = $ratings, run.pending = null, run.recent = null
