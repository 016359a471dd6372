// Stays the same when the server moves to another address.
CALL db.info() YIELD id
RETURN id
