// Each node as [id, key, names, values], with those of $names and of neorec's own that it has.
UNWIND $ids AS id
MATCH (n) WHERE id(n) = id
WITH id, n, [name IN $names + coalesce(n.neorec, []) WHERE n[name] IS NOT NULL] AS names
RETURN collect([id, n.<key>, names, [name IN names | n[name]]]) AS nodes
