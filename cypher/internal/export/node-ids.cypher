MATCH (n:Node)
RETURN collect(id(n)) AS ids
