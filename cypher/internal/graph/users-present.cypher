// Those of $keys that belong to a user.
UNWIND $keys AS key
MATCH (:User {userId: key})
RETURN collect(key) AS keys
