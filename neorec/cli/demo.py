"""`neorec demo`: the whole job on a sample, ending in explained recommendations."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from neorec.cli.connection import EnvFileOption, is_managed, open_graph, server_starting
from neorec.cli.recommend import show_explanation, show_recommendations
from neorec.cli.source_options import SOURCE_HELP, Files
from neorec.cli.terminal import Format, say, show
from neorec.data.dataset import Dataset
from neorec.errors import InvalidInput, option
from neorec.graph import Graph
from neorec.jobs import warm_up
from neorec.jobs.load import is_only_load
from neorec.localdb import Address, Server

SAMPLE = "demo"
VIEWER = "42"
ROWS = 5
REASONS = 2  # of each part of the explanation


def demo(
    source: Annotated[str, typer.Argument(help=SOURCE_HELP)] = SAMPLE,
    reset: Annotated[
        bool, typer.Option("--reset", help="Undo all changes since the demo. A backup is kept.")
    ] = False,
    env_file: EnvFileOption = None,
) -> None:
    """Start the database, load a sample, score it and show explained recommendations."""
    warm_up.start()
    with server_starting(env_file):
        data = Files().read(source).data
    _describe(source, data)
    if reset:
        _reset(data, env_file)
    with open_graph(env_file) as graph:
        _refuse_other_data(graph, data, env_file)
        graph.load(data)
        graph.score()
        user = _viewer(data)
        movie = _show_viewer(graph, user)
        _show_next_steps(graph.session.address, user, movie)


def _describe(source: str, data: Dataset) -> None:
    sizes = f"{len(data.ratings):,} ratings of {len(data.movies):,}"
    if source == SAMPLE:
        say(f"The sample: {sizes} real films by {len(data.users):,} generated viewers.")
    else:
        say(f"{source}: {sizes} movies by {len(data.users):,} users.")


def _refuse_other_data(graph: Graph, data: Dataset, env_file: Path | None) -> None:
    if graph.holds_other_data(data):
        played = is_managed(env_file) and is_only_load(graph.session, data)
        raise InvalidInput(
            f"The database at {graph.session.address.uri} holds other data, so the demo wrote "
            "nothing. To give it a database of its own, set NEOREC_HOME to a new folder and "
            "leave NEO4J_URI unset."
            + (f" To undo your changes to the demo, add {option('reset')}." if played else "")
        )


def _reset(data: Dataset, env_file: Path | None) -> None:
    """Empty the managed database if it began as this demo's, and keep what it held."""
    if not is_managed(env_file):
        raise InvalidInput(
            "Only the database that neorec runs itself can be reset. On your own server, "
            "`neorec load demo --replace` renews what neorec loaded and leaves the rest."
        )
    with open_graph() as graph:
        if not is_only_load(graph.session, data):
            return  # It is empty, or it is not the demo's and the demo will refuse it.
    backup = Server().reset()
    say(f"To undo the reset: {shlex.join(['neorec', 'db', 'restore', str(backup)])}")


def _viewer(data: Dataset) -> str:
    """The tour's example user, or else one with a history of middling length."""
    active = data.ratings.counts.nonzero()[0]
    if data.users.find([VIEWER])[0] in active:
        return VIEWER
    return data.users[active[data.ratings.counts[active].argsort()[len(active) // 2]]]


def _show_viewer(graph: Graph, user: str) -> str | None:
    """Returns the movie that it explained."""
    tastes = graph.session.read("serve/favourites", key=graph.session.user_key(user), k=ROWS)
    offers = graph.recommend(user, ROWS)
    movie = offers[0]["movie"] if offers else None
    why = None if movie is None else graph.explain(user, movie)
    print()
    show(tastes, Format.table, f"What user {user} likes best")
    print()
    show_recommendations(offers, Format.table)
    if why:
        print()
        show_explanation(why, Format.table, REASONS)
    return movie


def _show_next_steps(address: Address, user: str, movie: str | None) -> None:
    commands = [["recommend", user], ["query"]]
    if movie is not None:
        commands[1:1] = [["explain", user, movie], ["recommend", "--liked", movie]]
    # Under `make demo` the command is in a virtual environment that is not on PATH.
    program = ["neorec"] if shutil.which("neorec") else [sys.executable, "-m", "neorec"]
    print("\nTry next:", *(shlex.join(program + words) for words in commands), sep="\n  ")
    if address.browser:
        print(f"\nNeo4j Browser is at {address.browser}")
        print(f"Log in as {address.username}, with the password that `neorec db env` prints.")
        print("`neorec db browser` opens it with a query ready; `neorec db stop` ends the server.")
    else:
        print(f"\nTo see the graph, connect Neo4j Browser to {address.uri} with your own login,")
        print("and paste what `neorec query why-paths --print` gives.")
    print(f"\nTo try it all on a page, run `{shlex.join([*program, 'serve'])}`,")
    print("and open http://127.0.0.1:8000/ with the key that it points you to.")
