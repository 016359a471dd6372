// The labels of a node that is neither part of the demo's data nor neorec's own bookkeeping.
MATCH (n)
WHERE NOT CASE
  WHEN n:ScoreRun THEN coalesce(n.run STARTS WITH $ours, false)
  WHEN n.neorec IS NULL THEN any(label IN labels(n) WHERE label STARTS WITH 'Neorec')
  WHEN n:User THEN coalesce(n.userId IN $users, false)
  WHEN n:Movie THEN coalesce($titles[toString(n.movieId)] = coalesce(n.title, n.movieId), false)
  ELSE true
END
RETURN labels(n) AS labels LIMIT 1
