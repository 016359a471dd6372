// Should an id have passed to another node meanwhile, that one too loses only neorec's lists.
UNWIND $owners AS id
MATCH (owner) WHERE elementId(owner) = id
MATCH (owner)-[s:SCORE|SIMILAR]->()
WHERE type(s) IN $types AND s.run STARTS WITH 'neorec-'
  AND ($runs IS NULL OR [s.run, s.method] IN $runs)
WITH collect(s) AS entries
CALL (entries) {  // Nodes are locked first, as lists/write.cypher explains.
  UNWIND entries AS s
  UNWIND [startNode(s), endNode(s)] AS node
  WITH DISTINCT node ORDER BY id(node)
  FOREACH (_ IN [1] | CREATE (node)-[loop:SCORE]->(node) DELETE loop REMOVE node.neorecLock)
}
FOREACH (s IN entries | DELETE s)
