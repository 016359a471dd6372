// Replaces some users' SCOREs or movies' SIMILARs. Each of $lists is [owner, {movie: entry}], and an
// entry is a position in the other parameters. Most of a list outlives new ratings, and updating a
// relationship costs far less than deleting and creating one, so first find out which is which.
UNWIND $lists AS list
MATCH (owner:<label> {<key>: list[0]})
WITH owner, list[1] AS entries
CALL (owner, entries) {
  MATCH (owner)-[s:<link> {method: $method}]->(movie:<movie>) WHERE s.run STARTS WITH 'neorec-'
  WITH s, entries[toString(movie.<movie_key>)] AS i
  RETURN collect([s, i]) AS old, collect(i) AS kept
}
CALL (entries, kept) {
  UNWIND [key IN keys(entries) | entries[key]] AS i
  WITH i WHERE NOT i IN kept
  MATCH (movie:<movie> {<movie_key>: $movie[i]})
  RETURN collect([movie, i]) AS new
}
WITH collect([owner, old, new]) AS plans
// The nodes that this touches, in order, and whether each may gain or lose a relationship.
CALL (plans) {
  UNWIND plans AS plan
  UNWIND [[plan[0], true]] + [pair IN plan[1] | [endNode(pair[0]), pair[1] IS NULL]]
    + [pair IN plan[2] | [pair[0], true]] AS touch
  WITH touch[0] AS node, max(touch[1]) AS relinked ORDER BY id(node)
  RETURN collect({node: node, relinked: relinked}) AS touched
}
// From here on neorec's writers take turns, by locking the run.
// A batch that is sent again may have planned before its first try committed: it stops here.
MATCH (run:ScoreRun {run: $run, method: $method})
SET run.recent = [$batch] + coalesce(run.recent, [])[..63]
// An application's MERGE locks its two nodes in the order of their ids, each first for its
// relationships and then for itself. Taking all locks now, in that same order, cannot deadlock with
// it. A loop that is deleted at once takes the first, and removing an absent property the second.
FOREACH (touch IN touched |
  FOREACH (node IN CASE WHEN touch.relinked THEN [touch.node] END |
    CREATE (node)-[loop:<link>]->(node) DELETE loop)
  FOREACH (node IN [touch.node] | REMOVE node.neorecLock))
WITH plans, NOT $batch IN run.recent[1..] AS due
CALL (plans, due) {
  UNWIND CASE WHEN due THEN plans ELSE [] END AS plan
  CALL (plan) {
    UNWIND plan[1] AS pair
    WITH pair WHERE pair[1] IS NULL
    DELETE pair[0]
  }
  CALL (plan) {
    UNWIND plan[1] AS pair
    WITH pair[0] AS s, pair[1] AS i WHERE i IS NOT NULL
    SET s.run = $run, s.rank = $rank[i], s.score = $score[i], s.because = $because[i],
        s.contributions = $contributions[i], s.shares = $shares[i]
  }
  UNWIND plan[2] AS pair
  WITH plan[0] AS owner, pair[0] AS movie, pair[1] AS i
  CREATE (owner)-[:<link> {method: $method, run: $run, rank: $rank[i], score: $score[i],
    because: $because[i], contributions: $contributions[i], shares: $shares[i]}]->(movie)
}
RETURN size(plans) AS found
