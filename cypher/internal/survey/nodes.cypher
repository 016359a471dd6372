// Some nodes of one label, with long lists and texts cut short.
MATCH (n:<label>)
WITH n LIMIT $limit
RETURN [key IN keys(n) | [key, CASE
  WHEN n[key] IS :: STRING THEN left(n[key], 200)
  WHEN n[key] IS :: ANY LIST THEN n[key][..20]
  ELSE n[key]
END]] AS properties
