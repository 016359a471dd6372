// Joins users, pair by pair, unless they are joined already in either direction.
UNWIND range(0, size($users) - 1) AS i
MATCH (u:<user> {<user_key>: $users[i]})
MATCH (friend:<user> {<user_key>: $friends[i]})
WHERE NOT EXISTS { (u)-[:<link>]-(friend) }
CREATE (u)-[:<link> {neorec: true}]->(friend)
RETURN count(*) AS created
