// Set each row's values on its node, and note them there as neorec's own.
CALL () {
  UNWIND $movies AS row
  MATCH (movie:<movie> {<movie_key>: row.key})
  RETURN movie AS node, row.values AS results
  UNION ALL
  UNWIND $users AS row
  MATCH (user:<user> {<user_key>: row.key})
  RETURN user AS node, row.values AS results
  UNION ALL
  UNWIND $genres AS row
  MATCH (genre:<genre>) WHERE toStringOrNull(genre.<genre_key>) = row.key
  RETURN genre AS node, row.values AS results
}
// Locks are taken as an application's MERGE takes them: by id, and the stronger one first, which a
// SET that reads its own property does.
WITH node, results ORDER BY id(node)
SET node.neorecAnalysis =
      [entry IN coalesce(node.neorecAnalysis, []) WHERE NOT split(entry, '=')[0] IN keys(results)]
      + [property IN keys(results) WHERE results[property] IS NOT NULL
         | property + '=' + toString(results[property])],
    node += results
RETURN count(*) AS nodes
