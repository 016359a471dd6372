// Whether this is the only transaction under way.
SHOW TRANSACTIONS YIELD database WHERE database = $database
RETURN count(*) = 1 AS empty
