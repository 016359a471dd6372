// Takes the locks for changing these nodes' relationships, in the order of an application's MERGE.
// lists/write.cypher explains it. They are shared locks, so the writers of a load do not wait.
CALL () {
  MATCH (node:<user>) WHERE node.<user_key> IN $users RETURN node
  UNION ALL
  MATCH (node:<movie>) WHERE node.<movie_key> IN $movies RETURN node
}
WITH node ORDER BY id(node)
FOREACH (_ IN [1] | CREATE (node)-[loop:<rated_type>]->(node) DELETE loop)
