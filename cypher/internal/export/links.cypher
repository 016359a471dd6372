// Each genre, or tag, with the node ids of its movies.
MATCH (n:<label>)-[:<link>]-(m:<movie>)
WHERE n.<key> IS NOT NULL
RETURN n.<key> AS name, collect(id(m)) AS movies
