// Which of $movies $users have rated so far, as one row of lists per user who has.
UNWIND range(0, size($users) - 1) AS i
MATCH (u:User {userId: $users[i]})
CALL (u) {
  MATCH (u)-[r:RATED]->(m)
  WHERE m.movieId IN $movies AND m:Movie
  RETURN collect([m.movieId, r.rating, r.timestamp, r.neorec IS NOT NULL]) AS rated
}
WITH i, rated WHERE rated <> []
RETURN i, [r IN rated | r[0]] AS movies, [r IN rated | r[1]] AS ratings,
  [r IN rated | r[2]] AS timestamps, [r IN rated | r[3]] AS ours
