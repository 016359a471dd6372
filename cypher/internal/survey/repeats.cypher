// How many events some users have, and with how many different movies.
MATCH (user:<user>) WHERE EXISTS { (user)-<rated>->(:<movie>) }
WITH user LIMIT 500
MATCH (user)-<rated>->(movie:<movie>)
WITH user, count(*) AS events, count(DISTINCT movie) AS movies
RETURN sum(events) AS events, sum(movies) AS pairs
