MATCH (n:<label>) WHERE n.<key> IN $keys
RETURN collect(id(n)) AS ids
