// Ratings as columns: user i owns entries $offsets[i] to $offsets[i + 1] - 1, and $movie holds
// positions in $movies. Each user and each movie is looked up once.
WITH [key IN $movies | COLLECT { MATCH (m:<movie> {<movie_key>: key}) RETURN m }[0]] AS movies
UNWIND range(0, size($users) - 1) AS i
MATCH (u:<user> {<user_key>: $users[i]})
UNWIND range($offsets[i], $offsets[i + 1] - 1) AS j
WITH u, j, movies[$movie[j]] AS m, $ratings[j] AS rating
CREATE (u)-[:<rated_type> {<rating>: rating, <timestamp>: $timestamps[j],
                           neorec: coalesce(toIntegerOrNull(rating * 1000), false)}]->(m)
