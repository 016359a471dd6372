MATCH (run:ScoreRun {run: $run, method: $method})
SET run.refreshed = datetime(), run.refreshedUsers = $refreshedUsers, run.users = $users,
    run.movies = $movies, run.ratings = $ratings, run.pending = null, run.recent = null
