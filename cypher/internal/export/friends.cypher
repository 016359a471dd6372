// The keys of the friends of each of $users, which are node ids.
UNWIND range(0, size($users) - 1) AS i
MATCH (user) WHERE id(user) = $users[i]
RETURN i, [friend IN <friends> WHERE friend.<user_key> IS NOT NULL | friend.<user_key>] AS friends
