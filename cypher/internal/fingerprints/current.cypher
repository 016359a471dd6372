// For the user $key, or one of two halves of all, a sum over their events and friends. A node's id
// costs no read.
// The sine scatters the terms, so that two changes do not cancel. Integers add up in any order.
CALL () {
  WITH $key AS key WHERE key IS NULL
  MATCH (user:<user>) WHERE id(user) % 2 = $half RETURN user
  UNION ALL
  MATCH (user:<user> {<user_key>: $key}) RETURN user
}
CALL (user) {
  CALL (user) { <events> }
  RETURN sum(toInteger(1e9 * sin(
    (id(movie) + 1) * (coalesce(toFloatOrNull(rating), -0.123) + pi())
    + coalesce(toFloatOrNull(time), 0) % 1000003 + kind * 0.618
  ))) AS total
}
WITH user.<user_key> AS key,
  reduce(summed = total, friend IN <friends> | summed + toInteger(1e9 * cos(id(friend)))) AS total
WITH toStringOrNull(CASE WHEN key IS :: FLOAT THEN toInteger(key) ELSE key END) AS key, total
WHERE key IS NOT NULL AND total <> 0
RETURN collect(key) AS users, collect(total) AS totals
