// Whether the indexes are those of a new database. Every constraint has an index too.
SHOW INDEXES YIELD name, type WHERE name <> 'neorec_lock'
RETURN collect(type) = ['LOOKUP', 'LOOKUP'] AS empty
