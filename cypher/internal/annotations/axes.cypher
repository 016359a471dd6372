// The properties that neorec wrote whose name is $start and a number.
MATCH (node:<movie>|<user>|<genre>)
UNWIND node.neorecAnalysis AS entry
WITH DISTINCT split(entry, '=')[0] AS property
WHERE property STARTS WITH $start AND substring(property, size($start)) =~ '[0-9]+'
RETURN property
