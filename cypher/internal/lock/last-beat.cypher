// The run that last took the lock and has not let go, and its seconds of silence.
MATCH (beat:NeorecLease) WHERE beat.seen IS NOT NULL
RETURN beat.lease AS lease, beat.neorecLock AS job, beat.login AS login, beat.host AS host,
       (timestamp() - beat.seen) / 1000.0 AS silence
