// A database that is restored from a backup has the id of the original.
CALL db.info() YIELD id
RETURN id
