// Who gave each tag to each movie, and when. A tag's own time stands for users who are not there.
MATCH (m:<movie>)-[tagged:TAGGED]-(tag:Tag)
WHERE tagged.timestamp IS NOT NULL
RETURN m.<movie_key> AS movie, tag.name AS name, null AS user, tagged.timestamp AS timestamp
UNION ALL
MATCH (u:<user>)-[applied:APPLIED]->(tag:Tag)
RETURN applied.movie AS movie, tag.name AS name, u.<user_key> AS user, applied.timestamp AS timestamp
