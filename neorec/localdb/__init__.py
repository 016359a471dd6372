"""The managed Neo4j: fetched once, run on the machine's Java, reachable from this machine only."""

from neorec.localdb.server import Address, Server

__all__ = ["Address", "Server"]
