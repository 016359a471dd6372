// The nodes among $keys that exist: their values of $names, and which properties neorec wrote.
UNWIND range(0, size($keys) - 1) AS i
MATCH (n:<label> {<key>: $keys[i]})
RETURN i, [name IN $names | n[name]] AS values, coalesce(n.neorec, []) AS ours
