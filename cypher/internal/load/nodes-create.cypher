UNWIND $nodes AS properties
CREATE (n:<label>)
SET n = properties
