// Should an id have passed to another node meanwhile, that one too loses only neorec's lists.
UNWIND $owners AS id
MATCH (owner) WHERE elementId(owner) = id
MATCH (owner)-[s:SCORE|SIMILAR]->()
WHERE s.run STARTS WITH 'neorec-' AND ($runs IS NULL OR [s.run, s.method] IN $runs)
DELETE s
