"""The `neorec` command. Only the module of the command that runs is imported."""

import gc
import os
import sys
from argparse import ArgumentParser
from collections.abc import Container
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from neorec import __version__, config, machine
from neorec.cli.display import reporting
from neorec.cli.terminal import reconfigure_output, say
from neorec.errors import NeorecError, on_command_line

# Each command is the function of its name in a module, or that module's group, `app`.
COMMANDS = {
    "demo": ("demo", "Load a sample, score it and show explained recommendations."),
    "init": ("init", "Propose a mapping for a graph of your own."),
    "load": ("load", "Load ratings, movies and users into the graph."),
    "score": ("score", "Write each user's best unseen movies into the graph."),
    "unscore": ("undo", "Remove neorec's scores, runs and saved models."),
    "rollback": ("undo", "Return to the lists of the previous run."),
    "forget": ("undo", "Erase a person from the graph and the saved models."),
    "recommend": ("recommend", "The best unseen movies for a user, or for someone new."),
    "explain": ("recommend", "Split one score into its contributions."),
    "similar": ("recommend", "The movies most like one."),
    "audience": ("recommend", "The users most likely to want a movie."),
    "serve": ("serve", "Answer over HTTP, with a page to try it."),
    "evaluate": ("evaluate", "Compare methods on held-out ratings."),
    "tune": ("evaluate", "Search for a method's best parameters."),
    "query": ("query", "Run, print or list the tour's Cypher queries."),
    "methods": ("status", "List the methods and recommenders."),
    "status": ("status", "Show what is loaded, scored and stale."),
    "analyze": ("analyze", "Centrality, embeddings, clusters and the map."),
    "db": ("db", "Run and back up the local Neo4j."),
}


def main() -> None:
    # Redirected output may have a code page that lacks some of a title's letters.
    reconfigure_output(errors="backslashreplace")
    if quota := machine.cpu_quota():  # BLAS would start a thread for each of the host's cores.
        os.environ.setdefault("OMP_NUM_THREADS", str(quota))
    if machine.ulimit_is_tight():
        say(f"{machine.memory_limit()} Below 1.5 GB, a command that computes may fail or hang.")
    file, words = _config_option(sys.argv[1:])
    running = [word for word in words if not word.startswith("-")][:1]
    try:
        with on_command_line(), reporting(), config.read_from(file, running != ["init"]):
            application(running)(words, prog_name="neorec")
    except (NeorecError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        say(f"Error: Out of memory. {machine.memory_limit()}")
        sys.exit(1)


def application(loaded: Container[str] = COMMANDS) -> typer.Typer:
    """The command line. Commands that are not `loaded` are there only for its help to list."""
    app = typer.Typer(
        callback=_neorec,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name, (module, summary) in COMMANDS.items():
        command = _imported(module, name) if name in loaded else lambda: None
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, short_help=summary)
        else:
            app.command(name, short_help=summary)(command)
    return app


def _config_option(words: list[str]) -> tuple[Path | None, list[str]]:
    """Take out `--config FILE`, which every command accepts, wherever it stands."""
    parser = ArgumentParser("neorec", add_help=False, allow_abbrev=False)
    parser.add_argument("--config", type=Path, metavar="FILE")
    options, others = parser.parse_known_args(words)
    return options.config, others


@cache
def _imported(module: str, name: str) -> Any:
    # What imports create lives as long as the process. Searching it for garbage, meanwhile and
    # again at the end, would take a quarter of a light command's time.
    gc.disable()
    found = vars(import_module(f"neorec.cli.{module}"))
    gc.freeze()
    gc.enable()
    return found.get("app") or found[name]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"neorec {__version__}")
        raise typer.Exit


def _neorec(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
    file: Annotated[
        Path | None,
        typer.Option("--config", metavar="FILE", help="For any command: in place of neorec.toml."),
    ] = None,
) -> None:
    """Exact, explained recommendations for data that lives in Neo4j."""
