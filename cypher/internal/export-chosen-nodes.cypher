// As export-nodes, for the nodes of $keys.
MATCH (n:Node) WHERE n.key IN $keys
WITH n, [name IN $names + coalesce(n.neorec, []) WHERE n[name] IS NOT NULL] AS names
RETURN id(n) / 4096 AS page, collect([id(n), n.key, names, [name IN names | n[name]]]) AS nodes
