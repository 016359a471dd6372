MATCH (genre:Genre) WHERE genre.name IS NOT NULL
RETURN DISTINCT genre.name AS name ORDER BY name
