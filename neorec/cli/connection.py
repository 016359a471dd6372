"""The options that say which graph a command works on."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from neorec.cli.terminal import assignments
from neorec.graph import Graph, connect
from neorec.localdb.server import require_supported_system

EnvFileOption = Annotated[
    Path | None, typer.Option("--env-file", help="A file of NEO4J_*=value lines to connect with.")
]
MapOption = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="KEY=NAME", help="Your graph's name for a part: user=Customer. Repeatable."
    ),
]


def require_server(env_file: Path | None) -> None:
    """Say before any long read that there will be no server to connect to."""
    if env_file is None and not os.environ.get("NEO4J_URI"):
        require_supported_system()


def open_graph(env_file: Path | None = None, maps: Iterable[str] | None = None) -> Graph:
    """Connect as the options say."""
    return connect(env_file=env_file, mapping=assignments(maps, "--map"))
