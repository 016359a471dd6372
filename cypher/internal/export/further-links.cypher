// Each node that the link joins to movies, in either direction, with the node ids of those movies.
MATCH (m:<movie>)-[:<link>]-(n)
WITH n, collect(id(m)) AS movies
RETURN coalesce(n.name, n.<title>, elementId(n)) AS name, movies
ORDER BY id(n)
