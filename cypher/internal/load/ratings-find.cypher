// Which of $movies $users have rated so far, as one row of lists per user who has.
UNWIND range(0, size($users) - 1) AS i
MATCH (u:<user> {<user_key>: $users[i]})
CALL (u) {
  MATCH (u)-[r:<rated_type>]->(m)
  WHERE m.<movie_key> IN $movies AND m:<movie>
  RETURN collect([m.<movie_key>, r.<rating>, r.<timestamp>, coalesce(<unedited>, false)]) AS rated
}
WITH i, rated WHERE rated <> []
RETURN i, [r IN rated | r[0]] AS movies, [r IN rated | r[1]] AS ratings,
  [r IN rated | r[2]] AS timestamps, [r IN rated | r[3]] AS ours
