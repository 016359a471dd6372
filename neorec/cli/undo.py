"""`neorec unscore`, `rollback` and `forget`."""

from typing import Annotated

import typer

from neorec import jobs
from neorec.cli.connection import EnvFileOption, MapOption, open_graph
from neorec.cli.model_options import MethodsOption, named
from neorec.cli.terminal import YesOption, confirm, say


def unscore(
    method: MethodsOption = None, env_file: EnvFileOption = None, maps: MapOption = None
) -> None:
    """Remove neorec's scores, runs and saved models. Other tools' scores stay."""
    with open_graph(env_file, maps) as graph:
        removed = graph.unscore(named(method))
    say(f"Removed {removed:,} SCORE and SIMILAR relationships.")


def rollback(
    method: MethodsOption = None,
    yes: YesOption = False,
    env_file: EnvFileOption = None,
    maps: MapOption = None,
) -> None:
    """Return to the lists of the previous run. By default, for the methods of the latest."""
    with open_graph(env_file, maps) as graph:
        earlier = jobs.rollback.targets(graph.session, named(method))
        runs = (f"{x['method']} to {x['finished'].to_native():%Y-%m-%d %H:%M %Z}" for x in earlier)
        confirm(f"Return {', '.join(runs)}?", yes)
        for run in graph.rollback([run["method"] for run in earlier]):
            say(f"{run['method']} has the lists of run {run['restored']} again.")


def forget(
    users: Annotated[list[str], typer.Argument(metavar="USER...", help="The ids of the users.")],
    yes: YesOption = False,
    env_file: EnvFileOption = None,
    maps: MapOption = None,
) -> None:
    """Delete a user's node and relationships, and refit the saved models without them."""
    with open_graph(env_file, maps) as graph:
        nodes = f":{graph.session.mapping.user} {', '.join(users)}"
        confirm(f"Delete {nodes} for good, with all relationships, whoever wrote them?", yes)
        erased = graph.forget(users)
    say(f"Users deleted: {erased['users']:,}. Saved models that held one: {erased['models']:,}.")
    say("Backups and the files that you loaded still hold them.")
