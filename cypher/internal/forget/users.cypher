// All that a recommender may know these users by.
MATCH (user:<user>) WHERE user.<user_key> IN $keys
RETURN labels(user) AS labels, properties(user) AS properties
