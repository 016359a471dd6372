// The clusters of movies, each with its main genres and best-known titles.
// Movies have no `cluster` until `neorec analyze clusters --write`: they then make one row.
MATCH (movie:Movie)
WITH movie ORDER BY COUNT { ()-[:RATED]->(movie) } DESC, movie.movieId
WITH movie.cluster AS cluster, collect(movie) AS members
RETURN coalesce(cluster, 'none: run neorec analyze clusters --write') AS cluster,
       size(members) AS movies,
       COLLECT {
         UNWIND members AS member
         MATCH (member)-[:IN_GENRE]->(genre:Genre)
         WITH genre.name AS label, count(*) AS size
         RETURN label ORDER BY size DESC, label LIMIT 3
       } AS genres,
       [member IN members[..4] | coalesce(member.title, member.movieId)] AS titles
ORDER BY movies DESC
