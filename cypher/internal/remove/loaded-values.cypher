// What neorec loaded on these nodes, and the value that each of those properties has now.
UNWIND $keys AS key
MATCH (n:<label> {<key>: key}) WHERE n.neorec IS NOT NULL
RETURN key, n.neorec AS ours, [name IN n.neorec | n[name]] AS values
