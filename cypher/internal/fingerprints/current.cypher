// For each user with ratings, a sum over their movies, stars and times. A node's id costs no read.
// The sine scatters the terms, so that two changes do not cancel. Integers add up in any order.
MATCH (user:<user>)
CALL (user) {
  MATCH (user)-<event>->(movie)
  RETURN sum(toInteger(1e9 * sin(
    (id(movie) + 1) * (coalesce(toFloatOrNull(<event_rating>), -0.123) + pi())
    + coalesce(toFloatOrNull(<event_time>), 0) % 1000003
  ))) AS total
}
WITH user.<user_key> AS key, total
WITH toStringOrNull(CASE WHEN key IS :: FLOAT THEN toInteger(key) ELSE key END) AS key, total
WHERE key IS NOT NULL AND total <> 0
RETURN collect(key) AS users, collect(total) AS totals
