// Takes the columns of load-ratings-create. A value that they lack stays as it is.
UNWIND range(0, size($users) - 1) AS i
MATCH (u:<user> {<user_key>: $users[i]})
UNWIND range($offsets[i], $offsets[i + 1] - 1) AS j
MATCH (m:<movie> {<movie_key>: $movies[$movie[j]]})
WITH u, m, j
MATCH (u)-[r:<rated_type> {neorec: true}]->(m)
SET r.<rating> = coalesce($ratings[j], r.<rating>), r.<timestamp> = coalesce($timestamps[j], r.<timestamp>)
