// A row if the user has a stored list. One that is shorter than its run's cut left no movie out.
MATCH (:<user> {<user_key>: $key})-[s:SCORE {method: $method}]->(:<movie>)
MATCH (run:ScoreRun {run: s.run, method: $method})
WITH run, count(s) AS stored
RETURN stored < run.top AS whole
