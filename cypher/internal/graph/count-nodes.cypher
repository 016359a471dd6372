MATCH (n:Node)
RETURN count(n) AS nodes
