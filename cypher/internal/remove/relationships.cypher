// Up to $limit of neorec's relationships from these nodes. $blank maps the properties that it
// writes to null: a relationship that has any other loses just those.
UNWIND $keys AS key
MATCH (:<label> {<key>: key})-[r]->()
WHERE type(r) IN $types AND <unedited>
WITH r, keys(r) AS names
WITH r, names, all(name IN names WHERE name = 'neorec' OR name IN keys($blank)) AS wholly
WHERE wholly OR any(name IN names WHERE name IN keys($blank))
WITH r, wholly LIMIT $limit
WITH collect({r: r, wholly: wholly}) AS found
CALL (found) {  // Nodes are locked first, as lists/write.cypher explains.
  UNWIND found AS each
  UNWIND [startNode(each.r), endNode(each.r)] AS node
  WITH DISTINCT node ORDER BY id(node)
  FOREACH (_ IN [1] | CREATE (node)-[loop:SCORE]->(node) DELETE loop REMOVE node.neorecLock)
}
UNWIND found AS each
WITH each.r AS r, each.wholly AS wholly
FOREACH (_ IN CASE WHEN NOT wholly THEN [1] END | SET r += $blank, r.neorec = false)
FOREACH (_ IN CASE WHEN wholly THEN [1] END | DELETE r)
RETURN count(*) AS removed
