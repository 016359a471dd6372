// For each user, a sum over their ratings of the movies in $salts, each [movie, a number of its own].
// The sine scatters the terms, so that two changes do not cancel. Integers add up in any order.
UNWIND $salts AS pair
MATCH (movie:Movie {movieId: pair[0]})
WITH movie, pair[1] AS salt
MATCH (movie)<-[r:RATED]-(user)
WITH user, sum(toInteger(1e9 * sin(salt * (coalesce(toFloatOrNull(r.rating), -0.123) + pi())))) AS total
WHERE user:User AND user.userId IS NOT NULL
RETURN collect(user.userId) AS users, collect(total) AS totals
