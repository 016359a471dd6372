MATCH (beat:NeorecLease {lease: $lease}) WHERE beat.seen IS NOT NULL
SET beat.seen = timestamp()
