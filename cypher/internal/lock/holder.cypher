// The jobs of the runs that hold the lock of this database or queue for it, the holder first.
SHOW TRANSACTIONS YIELD database, metaData, status, startTime
WHERE database = $database AND metaData.neorec IS NOT NULL AND NOT status STARTS WITH 'Terminated'
RETURN metaData.neorec AS job
ORDER BY startTime
