// Ends the transactions of a run, as far as this login can see them.
SHOW TRANSACTIONS YIELD transactionId AS id, metaData WHERE metaData.neorecLease = $lease
TERMINATE TRANSACTIONS id YIELD message
RETURN message
