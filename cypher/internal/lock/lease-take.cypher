// Deleting a former holder's leases waits for its open transactions, and stops any further ones.
// The first node is the heartbeat. Its property makes the server know the name `neorecLock`, without
// which removing that property would lock nothing.
CALL () { MATCH (old:NeorecLease) DELETE old }
CREATE (:NeorecLease {lease: $lease, neorecLock: $job, login: $login, host: $host,
                      seen: timestamp()})
WITH 1 AS once
UNWIND range(0, $slots - 1) AS slot
CREATE (:NeorecLease {lease: $lease, slot: slot})
