MATCH (user:<user>) WHERE user.<user_key> IN $keys
DETACH DELETE user
RETURN count(*) AS users
