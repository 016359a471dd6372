// The users who have a rating. For anyone else, a load need not look before it creates.
MATCH (u:User)
WHERE EXISTS { (u)-[:RATED]->() }
RETURN collect(u.userId) AS keys
