// Deleting a former holder's leases waits for its open transactions, and stops any further ones.
CALL () { MATCH (old:NeorecLease) DELETE old }
UNWIND range(0, $slots - 1) AS slot
CREATE (:NeorecLease {lease: $lease, slot: slot})
