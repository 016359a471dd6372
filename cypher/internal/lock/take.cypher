// Never committed: the lock lasts as long as this transaction, and leaves nothing behind.
CREATE (:NeorecLock {name: 'writer'})
