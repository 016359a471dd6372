// Enough ratings to tell their scale by.
MATCH (:User)-[r:RATED]->(:Movie)
WITH r LIMIT 5000
RETURN collect(toFloatOrNull(r.rating)) AS ratings
