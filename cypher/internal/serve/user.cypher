// A row if the user is there.
MATCH (user:<user> {<user_key>: $key})
RETURN EXISTS { (user)-<rated>->(:<movie>) } AS rated
