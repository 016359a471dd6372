// One user as they are now: events of every kind, attributes and friends. No row if there is none.
MATCH (user:<user> {<user_key>: $key})
CALL (user) {
  CALL (user) { <events> }
  WITH kind, movie.<movie_key> AS key, rating, time WHERE key IS NOT NULL AND movie:<movie>
  RETURN collect(key) AS movies, collect(kind) AS kinds,
    collect(coalesce(rating, NaN)) AS ratings, collect(coalesce(time, NaN)) AS timestamps
}
RETURN movies, kinds, ratings, timestamps,
  [name IN $names + coalesce(user.neorec, []) WHERE user[name] IS NOT NULL | [name, user[name]]]
    AS attributes,
  [friend IN <friends> | friend.<user_key>] AS friends
