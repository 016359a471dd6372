// The nodes that have a list by neorec, under any mapping.
MATCH (owner)-[s:SCORE|SIMILAR]->()
WHERE type(s) IN $types AND s.run STARTS WITH 'neorec-'
  AND ($runs IS NULL OR [s.run, s.method] IN $runs)
RETURN elementId(owner) AS owner, count(s) AS entries
