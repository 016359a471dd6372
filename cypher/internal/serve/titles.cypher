UNWIND $keys AS key
MATCH (movie:<movie> {<movie_key>: key})
RETURN key, coalesce(movie.<title>, key) AS title
