"""`neorec db`: the managed Neo4j."""

import os
import shlex
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from neorec.cli.terminal import Format, FormatOption, YesOption, confirm, say, show
from neorec.database import tour
from neorec.localdb import Server

app = typer.Typer(no_args_is_help=True)


@app.callback()
def db() -> None:
    """The local Neo4j that neorec runs when NEO4J_URI is not set."""
    if os.environ.get("NEO4J_URI"):
        say("NEO4J_URI is set: other commands use that server, and `neorec db` the managed one.")


@app.command()
def start() -> None:
    """Start the server. It runs until `neorec db stop`."""
    address = Server().start()
    say(f"Neo4j is running at {address.uri}, with Browser at {address.browser}")


@app.command()
def stop() -> None:
    """Stop the server. Its data stays."""
    Server().stop()
    say("Neo4j is stopped.")


@app.command()
def status(format: FormatOption = Format.table) -> None:
    """Say whether the server is running, and where."""
    server = Server()
    address = server.address()
    row = {
        "state": "running" if address else "stopped",
        "version": server.release.version,
        "pid": server.pid,
        "uri": address and address.uri,
        "browser": address and address.browser,
        "folder": str(server.folder),
    }
    show([row], format)


@app.command()
def env() -> None:
    """Print the server's NEO4J_*=value lines, password included. Starts it if need be."""
    address = Server().start()
    for name in ("uri", "username", "password", "database"):
        print(f"NEO4J_{name.upper()}={shlex.quote(getattr(address, name))}")


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The dump to write.")], yes: YesOption = False
) -> None:
    """Write the database to a Neo4j dump. The server pauses meanwhile."""
    if file.is_file():
        confirm(f"Overwrite {file}?", yes)
    Server().backup(file)
    say(f"Backed up to {file}.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A dump made by `neorec db backup`.")],
    yes: YesOption = False,
) -> None:
    """Replace the whole database by a dump, which is checked first."""
    server = Server()
    if file.is_file() and server.has_data:
        confirm(f"Replace everything in the managed database by {file}?", yes)
    server.restore(file)
    say(f"Restored {file}.")


@app.command()
def browser() -> None:
    """Open Neo4j Browser with a first query ready."""
    server = Server()
    address = server.start()
    say(f"Neo4j Browser is at {address.browser}")
    say(f"Log in as {address.username}. The password is in {server.password_file},")
    say("and `neorec db env` prints it. Then run the query in the editor with Ctrl-Enter.")
    link = address.link(tour.find("01-graph").pasteable)
    if not webbrowser.open(link):
        say("No web browser could be opened here. This link has the query ready:")
        print(link)
