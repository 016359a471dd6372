// Whether there is a node or a relationship that neither a load nor a scoring run made.
RETURN EXISTS {
  MATCH (n)
  WHERE n.neorec IS NULL AND NOT coalesce(n:ScoreRun AND n.run STARTS WITH 'neorec-', false)
    AND NOT any(label IN labels(n) WHERE label STARTS WITH 'Neorec')
} OR EXISTS {
  MATCH ()-[r]->()
  WHERE r.neorec IS NULL AND NOT coalesce(r.run STARTS WITH 'neorec-', false)
} AS found
