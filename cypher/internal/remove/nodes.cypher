// Deletes those of $keys that neorec made and nobody added to, and returns the rest with the names
// of neorec's properties on them. $name is the name of the key.
UNWIND $keys AS key
MATCH (n:<label> {<key>: key})
WHERE n.neorec IS NOT NULL OR n.neorecAnalysis IS NOT NULL
WITH DISTINCT n, key, coalesce($name IN n.neorec, false) AS made,
  ['neorec', 'neorecAnalysis'] + [
    name IN keys(n)
    WHERE name IN n.neorec OR name + '=' + toStringOrNull(n[name]) IN n.neorecAnalysis
  ] AS ours
WITH n, key, made, ours,
  made AND size(labels(n)) = 1 AND all(name IN keys(n) WHERE name IN ours)
    AND NOT EXISTS { (n)--() } AS wholly
ORDER BY id(n)  // the order of an application's locks
FOREACH (_ IN CASE WHEN wholly THEN [1] END | DELETE n)
WITH key, made, ours, wholly WHERE NOT wholly
RETURN key, made, ours
