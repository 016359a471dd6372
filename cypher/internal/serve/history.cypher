// The users of $keys as they are now: their events of every kind, attributes and friends. The runs
// and the count of movies come along, so a reader learns at no cost that what it holds is old.
RETURN COLLECT {
  MATCH (run:ScoreRun) WHERE run.run STARTS WITH 'neorec-'
  RETURN run.run + run.method + run.status + coalesce(run.checksum, '')
} AS runs, COUNT { (:<movie>) } AS movies, COLLECT {
  UNWIND $keys AS key
  MATCH (user:<user> {<user_key>: key})
  CALL (user) {
    CALL (user) { <events> }
    WITH kind, movie.<movie_key> AS movieKey, rating, time
    WHERE movieKey IS NOT NULL AND movie:<movie>
    RETURN collect(movieKey) AS movies, collect(kind) AS kinds,
      collect(coalesce(rating, NaN)) AS ratings, collect(coalesce(time, NaN)) AS times
  }
  RETURN [key, movies, kinds, ratings, times,
    [name IN $names + coalesce(user.neorec, []) WHERE user[name] IS NOT NULL | [name, user[name]]],
    [friend IN <friends> | friend.<user_key>]]
} AS users
