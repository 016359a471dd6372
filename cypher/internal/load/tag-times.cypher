// When a tag was first given to a movie by someone who is no user here.
UNWIND $rows AS row
MATCH (:<movie> {<movie_key>: row.movie})-[tagged:TAGGED {neorec: true}]->(:Tag {name: row.name})
WHERE tagged.timestamp IS NULL OR tagged.timestamp > row.timestamp
SET tagged.timestamp = row.timestamp
