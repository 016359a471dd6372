// Whether the label has a node. With $imported, those that neorec created do not count.
RETURN EXISTS {
  (n:<label>) WHERE NOT ($imported AND $key IN coalesce(n.neorec, []))
} AS found
