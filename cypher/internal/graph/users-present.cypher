// Those of $keys that belong to a user.
UNWIND $keys AS key
MATCH (:<user> {<user_key>: key})
RETURN collect(key) AS keys
