"""The work behind `load`, `score`, `unscore` and `status`. One job writes at a time."""
