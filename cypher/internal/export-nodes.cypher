// Each node as [id, key, names, values], with those of $names and of neorec's own that it has.
MATCH (n:Node)
WITH n, [name IN $names + coalesce(n.neorec, []) WHERE n[name] IS NOT NULL] AS names
RETURN id(n) / 4096 AS page, collect([id(n), n.key, names, [name IN names | n[name]]]) AS nodes
