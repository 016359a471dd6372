// Takes the columns of ratings-create. A value that they lack stays as it is.
UNWIND range(0, size($users) - 1) AS i
MATCH (u:<user> {<user_key>: $users[i]})
UNWIND range($offsets[i], $offsets[i + 1] - 1) AS j
MATCH (m:<movie> {<movie_key>: $movies[$movie[j]]})
WITH u, m, j
MATCH (u)-[r:<rated_type>]->(m) WHERE <unedited>
WITH r, j, coalesce($ratings[j], r.<rating>) AS rating
SET r.<rating> = rating, r.<timestamp> = coalesce($timestamps[j], r.<timestamp>),
    r.neorec = coalesce(toIntegerOrNull(toFloatOrNull(rating) * 1000), false)
