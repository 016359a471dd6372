UNWIND $nodes AS properties
CREATE (n:Node)
SET n = properties
