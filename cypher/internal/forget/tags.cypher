// The tags that these users, and nobody else, gave to a movie. A TAGGED with a timestamp was also
// given by someone who is no user here.
MATCH (user:<user>)-[applied:APPLIED]->(tag:Tag) WHERE user.<user_key> IN $keys
WITH tag, applied.movie AS key, collect(user) AS givers
WHERE NOT EXISTS { (other)-[:APPLIED {movie: key}]->(tag) WHERE NOT other IN givers }
MATCH (movie:<movie> {<movie_key>: key})-[tagged:TAGGED {neorec: true}]->(tag)
WHERE tagged.timestamp IS NULL
RETURN key, tag.name AS name, properties(movie) AS movie
