// Locks one of this run's leases until the transaction ends. No row: another run has taken over.
MATCH (held:NeorecLease {lease: $lease, slot: $slot})
SET held.lease = $lease
WITH count(*) AS locked
// The lease may have been deleted while this waited for it, so look again.
MATCH (:NeorecLease {lease: $lease, slot: $slot})
RETURN locked
