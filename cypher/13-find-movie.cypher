// A movie's id, from some words of its title. The shortest titles come first.
WITH 'star wars' AS words
OPTIONAL CALL (*) {
  MATCH (movie:Movie)
  WITH movie, words, replace(toLower(toString(movie.title)), "'", '') AS text
  WHERE all(word IN split(replace(toLower(toString(words)), "'", ''), ' ') WHERE text CONTAINS word)
  RETURN movie.movieId AS movie, movie.title AS title, COUNT { ()-[:RATED]->(movie) } AS ratings
  ORDER BY size(text), ratings DESC, movie LIMIT 10
}
RETURN movie, coalesce(title, 'No title holds all these words. Try fewer.') AS title, ratings
