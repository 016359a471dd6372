// Makes a second creator of the lock node wait for the first.
CREATE CONSTRAINT neorec_lock IF NOT EXISTS FOR (lock:NeorecLock) REQUIRE lock.name IS UNIQUE
