MATCH (user:<user>) WHERE user.<user_key> IS NOT NULL AND EXISTS { (user)-<rated>->(:<movie>) }
WITH user LIMIT $k
RETURN collect(user.<user_key>) AS keys
