// Tells servers apart. Unlike a database's own id, it is no part of a backup of that database.
SHOW DATABASE system YIELD databaseID
RETURN max(databaseID) AS id
