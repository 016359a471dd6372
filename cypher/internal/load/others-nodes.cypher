// Whether there is a user or a movie that no load made.
RETURN EXISTS { MATCH (n:<user>|<movie>) WHERE n.neorec IS NULL } AS found
