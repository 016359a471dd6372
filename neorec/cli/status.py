"""`neorec status` and `neorec methods`."""

import inspect
from typing import Annotated

import typer

from neorec import jobs
from neorec.cli.connection import EnvFileOption, MapOption, open_graph
from neorec.cli.terminal import Format, FormatOption, say, show
from neorec.methods import DEFAULT_METHODS, METHODS
from neorec.recommenders import named

ADVICE = {
    "empty": "The graph is empty. Run `neorec load SOURCE`, or `neorec demo`.",
    "stale": "The graph has changed since it was scored. Run `neorec score [--changed]`.",
    "interrupted": "A run stopped midway. The same command, run again, finishes the job.",
    "failed": "A run ended in an error. Every list is whole; run `neorec score` again.",
}


def status(
    check: Annotated[
        bool,
        typer.Option("--check", help="Exit with 1 if lists are missing, unfinished or overdue."),
    ] = False,
    max_age: Annotated[
        float,
        typer.Option(
            metavar="HOURS", min=0, help="Stale lists are overdue this long after their full run."
        ),
    ] = 26,
    format: FormatOption = Format.table,
    env_file: EnvFileOption = None,
    maps: MapOption = None,
) -> None:
    """Show what is loaded, scored and stale."""
    with open_graph(env_file, maps) as graph:
        rows = graph.status()
        overdue = jobs.status.overdue(graph.session, rows, max_age) if check else []
    show(rows, format)
    states = [row["state"] for row in rows]
    if states == ["loaded"]:
        say("Nothing is scored yet. Run `neorec score`.")
    for state, advice in ADVICE.items():
        if state in states:
            say(advice)
    if sum(row["quality"] is not None for row in rows) > 1:
        say("`quality` follows one method from run to run. To compare two, use `neorec evaluate`.")
    if overdue:
        say(f"Stale, and not fully scored for over {max_age:g} hours: {', '.join(overdue)}.")
        say("Score them, or remove any that you no longer use: `neorec unscore -m NAME`.")
    if check and (overdue or len(states) == 1 or {"empty", "interrupted", "failed"} & {*states}):
        raise typer.Exit(1)


def methods(format: FormatOption = Format.table) -> None:
    """List the methods, and the recommenders of neorec.toml, with their parameters."""
    rows = []
    for name, recommender in named.every().items():
        method = recommender.create()
        parameters = [
            f"{key}={str(method.parameters[key]).lower()}"
            + (f" ({declared.metadata['help']})" if format is Format.table else "")
            for key, declared in method.declared().items()
        ]
        entries = [f"{key}={value}" for key, value in recommender.graph.items()]
        summary = (inspect.getdoc(method) or "").partition("\n")[0]
        rows.append(
            {
                "method": name,
                "default": name in DEFAULT_METHODS,
                "description": summary if name in METHODS else ", ".join([method.name, *entries]),
                "parameters": "\n".join(parameters) if format is Format.table else parameters,
            }
        )
    show(rows, format)
