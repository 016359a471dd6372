// Each node at the end of a link from movies, with the node ids of those movies.
MATCH (m:<movie>)-<link_path>-(n)
WITH n, collect(DISTINCT id(m)) AS movies
RETURN movies, coalesce(
  n.name, n.<title>, head([key IN keys(n) WHERE key =~ '.*[Nn]ame' | n[key]]), elementId(n)
) AS name
ORDER BY id(n)
