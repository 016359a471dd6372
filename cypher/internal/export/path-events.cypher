// The columns of export/ratings, for events that lie along a path. NaN keeps a missing value's place.
UNWIND range(0, size($users) - 1) AS i
MATCH (u) WHERE id(u) = $users[i]
CALL (u) {
  MATCH (u)-<event>->(m)
  RETURN collect(id(m)) AS movies,
    collect(CASE WHEN $stars THEN coalesce(<event_rating>, NaN) END) AS ratings,
    collect(CASE WHEN $times THEN coalesce(<event_time>, NaN) END) AS timestamps
}
RETURN i, movies, ratings, timestamps
