// A row if any event has the mapping's `rating`.
MATCH (user:<user>)
CALL (user) { <events> }
WITH rating WHERE rating IS NOT NULL
RETURN true AS found LIMIT 1
