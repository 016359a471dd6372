"""The options that say which graph a command works on."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from neorec.cli.terminal import assignments
from neorec.graph import Graph, connect
from neorec.localdb import early_start

EnvFileOption = Annotated[
    Path | None, typer.Option("--env-file", help="A file of NEO4J_*=value lines to connect with.")
]
MapOption = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="KEY=NAME", help="Your graph's name for a part: user=Customer. Repeatable."
    ),
]


def is_managed(env_file: Path | None) -> bool:
    """Whether the command's server is the one that neorec runs."""
    return env_file is None and not os.environ.get("NEO4J_URI")


def server_starting(env_file: Path | None) -> AbstractContextManager[None]:
    """Let the managed server start during a long read. See `early_start.starting`."""
    return early_start.starting() if is_managed(env_file) else nullcontext()


def open_graph(env_file: Path | None = None, maps: Iterable[str] | None = None) -> Graph:
    """Connect as the options say."""
    return connect(env_file=env_file, mapping=assignments(maps, "--map"))
