// Take an earlier analysis off some nodes. $blank maps each of $names to null.
MATCH (node:<movie>|<user>|<genre>)
WHERE ((node:<movie> AND 'Movie' IN $labels) OR (node:<user> AND 'User' IN $labels)
    OR (node:<genre> AND 'Genre' IN $labels))
  AND any(entry IN node.neorecAnalysis WHERE split(entry, '=')[0] IN $names)
WITH node LIMIT $limit
WITH node ORDER BY id(node)  // See write.cypher for this order, and that of the next two lines.
SET node.neorecAnalysis = [entry IN node.neorecAnalysis WHERE NOT split(entry, '=')[0] IN $names],
    node += $blank
RETURN count(*) AS nodes
