// The users with no list of this method. A degree costs no read, so it spares the search for anyone
// who has as many SCOREs as the complete runs of their label give, and one of neorec's among them.
CALL () {
  MATCH (run:ScoreRun {status: 'complete'}) WHERE run.scope STARTS WITH $label
  RETURN sum(run.top) AS whole
}
MATCH (user:<user>)
WHERE NOT CASE COUNT { (user)-[:SCORE]->() }
  WHEN whole THEN EXISTS { (user)-[s:SCORE]->() WHERE s.run STARTS WITH 'neorec-' }
  ELSE EXISTS { (user)-[s:SCORE {method: $method}]->(:<movie>) WHERE s.run STARTS WITH 'neorec-' }
END
RETURN collect(coalesce(user.<user_key>, '')) AS keys
