// All three come from the server's running counts, whatever the graph's size.
CALL () { MATCH (user:User) RETURN count(user) AS users }
CALL () { MATCH (movie:Movie) RETURN count(movie) AS movies }
CALL () { MATCH (:User)-[r:RATED]->() RETURN count(r) AS ratings }
RETURN users, movies, ratings
