MATCH (:<user>)-<link_path>-(:<user>)
RETURN true AS found LIMIT 1
