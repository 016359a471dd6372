// The nodes that may hold something of neorec's, and how many relationships leave each.
MATCH (n:<label>)
WHERE n.<key> IS NOT NULL
RETURN n.<key> AS key, COUNT { (n)-->() } AS degree
