// One key of each kind, which shows whether the graph stores text or integers.
RETURN
  COLLECT { MATCH (u:<user>) WHERE u.<user_key> IS NOT NULL RETURN u.<user_key> LIMIT 1 }[0] AS user,
  COLLECT { MATCH (m:<movie>) WHERE m.<movie_key> IS NOT NULL RETURN m.<movie_key> LIMIT 1 }[0] AS movie
