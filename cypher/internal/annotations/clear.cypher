// Take an earlier analysis off some nodes. $blank maps each of $names to null.
MATCH (node:Movie|User|Genre)
WHERE ((node:Movie AND 'Movie' IN $labels) OR (node:User AND 'User' IN $labels)
    OR (node:Genre AND 'Genre' IN $labels))
  AND any(entry IN node.neorecAnalysis WHERE split(entry, '=')[0] IN $names)
WITH node LIMIT $limit
SET node += $blank,
    node.neorecAnalysis = [entry IN node.neorecAnalysis WHERE NOT split(entry, '=')[0] IN $names]
RETURN count(*) AS nodes
