CREATE CONSTRAINT neorec_lock IF NOT EXISTS FOR (lock:NeorecLock) REQUIRE lock.name IS UNIQUE
