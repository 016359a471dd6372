UNWIND range(0, size($keys) - 1) AS i
MATCH (n:<label> {<key>: $keys[i]})
WITH n, i ORDER BY id(n)  // the order of an application's locks
SET n += $changes[i]
