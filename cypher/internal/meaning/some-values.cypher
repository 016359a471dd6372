// Enough values to tell their scale by.
MATCH (:<user>)-<event>->(:<movie>)
WITH <event_rating> AS rating LIMIT 5000
RETURN collect(toFloatOrNull(rating)) AS values
