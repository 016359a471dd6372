// Which of these properties hold a value that neorec did not write, and on how many nodes.
MATCH (node:<movie>|<user>|<genre>)
WHERE (node:<movie> AND 'Movie' IN $labels) OR (node:<user> AND 'User' IN $labels)
   OR (node:<genre> AND 'Genre' IN $labels)
UNWIND $names AS property
WITH node, property
WHERE node[property] IS NOT NULL
  AND NOT coalesce(property + '=' + toStringOrNull(node[property]) IN node.neorecAnalysis, false)
RETURN property, count(*) AS nodes
ORDER BY property
