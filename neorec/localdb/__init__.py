"""The managed Neo4j: fetched once, with a Java if need be, and reachable from this machine only."""

from neorec.localdb.server import Address, Server

__all__ = ["Address", "Server"]
