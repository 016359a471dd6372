// The nodes that have a list by neorec, under any mapping.
MATCH (owner)-[s:SCORE|SIMILAR]->()
WHERE s.run STARTS WITH $ours AND ($methods IS NULL OR s.method IN $methods)
RETURN elementId(owner) AS owner, count(s) AS entries
