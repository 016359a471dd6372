"""Neo4j as the system of record. Nothing outside this folder imports its driver."""
