// One row of lists for each of $users, which are node ids, as are the movies.
UNWIND range(0, size($users) - 1) AS i
MATCH (u) WHERE id(u) = $users[i]
CALL (u) {
  MATCH (u)-[r:<rated_type>]->(m)
  RETURN collect(id(m)) AS movies, collect(r) AS rated
}
RETURN i, movies,
  CASE WHEN $stars THEN [r IN rated | r.<rating>] ELSE [] END AS ratings,
  CASE WHEN $times THEN [r IN rated | r.<timestamp>] ELSE [] END AS timestamps
