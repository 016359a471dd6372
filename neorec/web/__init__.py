"""`neorec serve`: the answers over HTTP, and a page to try them."""
