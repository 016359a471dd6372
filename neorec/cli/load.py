"""`neorec load`: files into the graph."""

from contextlib import nullcontext
from typing import Annotated

import typer

from neorec.cli.connection import EnvFileOption, MapOption, open_graph, server_starting
from neorec.cli.option_groups import with_group
from neorec.cli.source_options import SOURCE_HELP, Files
from neorec.cli.terminal import Format, FormatOption, YesOption, confirm, say, show
from neorec.jobs.load import has_anything_to_replace


@with_group
def load(
    files: Files,
    source: Annotated[str, typer.Argument(help=SOURCE_HELP)],
    replace: Annotated[
        bool, typer.Option("--replace", help="First delete what neorec loaded and scored before.")
    ] = False,
    add: Annotated[
        bool, typer.Option("--add", help="Add data that contradicts the graph's, as a correction.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the columns are understood; write nothing.")
    ] = False,
    yes: YesOption = False,
    format: FormatOption = Format.table,
    env_file: EnvFileOption = None,
    maps: MapOption = None,
) -> None:
    """Load ratings, movies and users into the graph. Loading again adds what is new."""
    with nullcontext() if dry_run else server_starting(env_file):
        reading = files.read(source)
    if dry_run:
        show(reading.columns, format, "Columns")
    if format is Format.table:  # The other formats hold one set of rows.
        show(reading.summary, format, "Rows read")
    if dry_run:
        say("Nothing was written. Leave out --dry-run to load.")
        return
    with open_graph(env_file, maps) as graph:
        if replace and has_anything_to_replace(graph.session):
            question = (
                f"Delete the data and scores that neorec wrote to {graph.session.address.uri}? "
                "What you added stays. So do your edits, unless neorec 0.1.0 loaded the data."
            )
            confirm(question, yes)
        loaded = graph.load(reading.data, replace, add)
    show(loaded.rows, format, "In the graph")
    say(f"{loaded.to_known_users:,} of the ratings went to users who were in the graph already.")
