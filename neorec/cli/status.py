"""`neorec status` and `neorec methods`."""

import inspect

from neorec.cli.connection import EnvFileOption, MapOption, open_graph
from neorec.cli.terminal import Format, FormatOption, say, show
from neorec.methods import DEFAULT_METHODS, METHODS, method_class

ADVICE = {
    "empty": "The graph is empty. Run `neorec load SOURCE`, or `neorec demo`.",
    "stale": "The graph has changed since it was scored. Run `neorec score [--changed]`.",
    "interrupted": "A run stopped midway. The same command, run again, finishes the job.",
    "failed": "A run ended in an error. Every list is whole; run `neorec score` again.",
}


def status(
    format: FormatOption = Format.table, env_file: EnvFileOption = None, maps: MapOption = None
) -> None:
    """Show what is loaded, scored and stale."""
    with open_graph(env_file, maps) as graph:
        rows = graph.status()
    show(rows, format)
    states = [row["state"] for row in rows]
    if states == ["loaded"]:
        say("Nothing is scored yet. Run `neorec score`.")
    for state, advice in ADVICE.items():
        if state in states:
            say(advice)


def methods(format: FormatOption = Format.table) -> None:
    """List the methods, with their parameters and defaults."""
    rows = []
    for name in METHODS:
        method = method_class(name)
        parameters = [
            f"{key}={str(declared.default).lower()}"
            + (f" ({declared.metadata['help']})" if format is Format.table else "")
            for key, declared in method.declared().items()
        ]
        rows.append(
            {
                "method": name,
                "default": name in DEFAULT_METHODS,
                "description": (inspect.getdoc(method) or "").partition("\n")[0],
                "parameters": "\n".join(parameters) if format is Format.table else parameters,
            }
        )
    show(rows, format)
