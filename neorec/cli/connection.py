"""The options that say which graph a command works on."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neorec.cli.terminal import assignments
from neorec.localdb.server import require_supported_system

if TYPE_CHECKING:
    from neorec.graph import Graph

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


def open_graph(env_file: Path | None = None, maps: Iterable[str] | None = None) -> "Graph":
    """Connect as the options say."""
    with _hidden("numpy", "pandas", "pyarrow"):
        from neorec.graph import connect

        return connect(env_file=env_file, mapping=assignments(maps, "--map"))


@contextmanager
def _hidden(*modules: str) -> Iterator[None]:
    """Make modules that are not loaded yet look absent.

    The driver imports these if it can, which takes longer than a light command's whole work.
    """
    unloaded = [name for name in modules if name not in sys.modules]
    sys.modules.update(dict.fromkeys(unloaded))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in unloaded:
            del sys.modules[name]
