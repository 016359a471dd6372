// A row if the user is there.
MATCH (user:User {userId: $key})
RETURN EXISTS { (user)-[:RATED]->(:Movie) } AS rated
