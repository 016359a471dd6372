// Joins movies to genres or tags, pair by pair, unless they are joined already.
UNWIND range(0, size($movies) - 1) AS i
MATCH (m:<movie> {<movie_key>: $movies[i]})
MATCH (n:<label> {<key>: $targets[i]})
WHERE NOT EXISTS { (m)-[:<link>]-(n) }
CREATE (m)-[:<link> {neorec: true}]->(n)
RETURN count(*) AS created
