"""The `neorec` command. Commands are thin, and import the numerical stack only when they run."""

import os
import sys

import typer

from neorec import machine
from neorec.cli import analyze, db, demo, evaluate, load, query, recommend, score, status
from neorec.cli.display import reporting
from neorec.cli.terminal import reconfigure_output, say
from neorec.errors import NeorecError, on_command_line

app = typer.Typer(
    help="Exact, explained recommendations for data that lives in Neo4j.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    load.load,
    score.score,
    score.unscore,
    recommend.recommend,
    recommend.explain,
    recommend.similar,
    evaluate.evaluate,
    evaluate.tune,
    query.query,
    status.methods,
    status.status,
):
    app.command()(command)
app.add_typer(analyze.app, name="analyze")
app.add_typer(db.app, name="db")


def main() -> None:
    # Redirected output may have a code page that lacks some of a title's letters.
    reconfigure_output(errors="backslashreplace")
    if quota := machine.cpu_quota():  # BLAS would start a thread for each of the host's cores.
        os.environ.setdefault("OMP_NUM_THREADS", str(quota))
    if machine.ulimit_is_tight():
        say(f"{machine.memory_limit()} Below 1.5 GB, a command that computes may fail or hang.")
    try:
        with on_command_line(), reporting():
            app(prog_name="neorec")
    except (NeorecError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        say(f"Error: Out of memory. {machine.memory_limit()}")
        sys.exit(1)
