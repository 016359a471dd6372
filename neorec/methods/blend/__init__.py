"""The default method, which combines the others."""
