MATCH (held:NeorecLease {lease: $lease})
DELETE held
