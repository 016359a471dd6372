MATCH (genre:<genre>) WHERE genre.<genre_key> IS NOT NULL
RETURN DISTINCT genre.<genre_key> AS name ORDER BY name
