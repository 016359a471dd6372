// Joins movies to genres or tags, pair by pair, unless they are joined already.
UNWIND range(0, size($movies) - 1) AS i
MATCH (m:Movie {movieId: $movies[i]})
MATCH (n:Node {key: $targets[i]})
WHERE NOT EXISTS { (m)-[:LINK]-(n) }
CREATE (m)-[:LINK {neorec: true}]->(n)
RETURN count(*) AS created
