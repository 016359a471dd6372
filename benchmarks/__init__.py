"""Measurements beside the peers. Each module says how to run it; docs/speed.md has the figures."""
