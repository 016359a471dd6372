// Who gave a tag to a movie, and when. It hangs on the user, and so goes when the user is deleted.
UNWIND $rows AS row
MATCH (u:<user> {<user_key>: row.user})
MATCH (tag:Tag {name: row.name})
MERGE (u)-[applied:APPLIED {movie: row.movie, neorec: true}]->(tag)
ON CREATE SET applied.timestamp = row.timestamp
