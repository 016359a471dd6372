MATCH (n:<label>)
RETURN count(n.<key>) AS present, count(DISTINCT n.<key>) AS different
