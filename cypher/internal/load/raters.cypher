// The users who have a rating. For anyone else, a load need not look before it creates.
MATCH (u:<user>)
WHERE EXISTS { (u)-[:<rated_type>]->() }
RETURN collect(u.<user_key>) AS keys
