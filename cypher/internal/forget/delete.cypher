// Deletes users and their own $tags, each [movie, name]. A loaded Tag that nothing uses goes too.
WITH COLLECT {
  MATCH (user:<user>)-[:APPLIED]->(tag:Tag) WHERE user.<user_key> IN $keys RETURN DISTINCT tag
} AS used
CALL () {
  UNWIND $tags AS tag
  MATCH (:<movie> {<movie_key>: tag[0]})-[tagged:TAGGED {neorec: true}]->(:Tag {name: tag[1]})
  DELETE tagged
}
CALL () {
  MATCH (user:<user>) WHERE user.<user_key> IN $keys
  DETACH DELETE user
  RETURN count(*) AS users
}
CALL (used) {
  UNWIND used AS tag
  WITH tag WHERE 'name' IN tag.neorec AND NOT EXISTS { (tag)--() }
  DELETE tag
}
RETURN users
