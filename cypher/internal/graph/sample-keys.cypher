// One key of each kind, which shows whether the graph stores text or integers.
RETURN
  COLLECT { MATCH (u:User) WHERE u.userId IS NOT NULL RETURN u.userId LIMIT 1 }[0] AS user,
  COLLECT { MATCH (m:Movie) WHERE m.movieId IS NOT NULL RETURN m.movieId LIMIT 1 }[0] AS movie
