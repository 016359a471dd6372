// The labels that one type joins, from its first $limit relationships.
MATCH (start)-[r:<link>]->(end)
WITH start, r, end LIMIT $limit
UNWIND labels(start) AS from
UNWIND labels(end) AS to
RETURN from, to, count(*) AS count, count(DISTINCT start) AS starts, count(DISTINCT end) AS ends,
  collect(properties(r))[..200] AS properties
