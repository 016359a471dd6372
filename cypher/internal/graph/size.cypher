// All three come from the server's running counts, whatever the graph's size.
CALL () { MATCH (user:<user>) RETURN count(user) AS users }
CALL () { MATCH (movie:<movie>) RETURN count(movie) AS movies }
CALL () { MATCH (:<user>)-<rated>->() RETURN count(*) AS ratings }
RETURN users, movies, ratings
