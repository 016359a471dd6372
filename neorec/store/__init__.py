"""Neo4j as the system of record: load, export, publish and query."""

from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from neorec.store.graph import Graph


def connect(
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    *,
    env_file: str | PathLike[str] | None = None,
    mapping: Mapping[str, Any] | None = None,
) -> "Graph":
    """Open the graph at `uri`, else that of `env_file` or NEO4J_URI, else the managed server's.

    `mapping` overrides entries of `[graph]` in neorec.toml.
    """
    # Imported here, so that reading a statement or a mapping does not load the driver.
    from neorec.store.address import locate
    from neorec.store.graph import Graph
    from neorec.store.mapping import Mapping as GraphMapping
    from neorec.store.session import Session

    names = GraphMapping.configured(mapping)
    return Graph(Session.open(locate(uri, username, password, database, env_file), names))
