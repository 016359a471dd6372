"""`neorec query`: the tour in cypher/."""

from typing import Annotated, Any

import typer

from neorec import methods
from neorec.cli.connection import EnvFileOption, MapOption, open_graph
from neorec.cli.terminal import Format, FormatOption, assignments, say, show
from neorec.database import tour
from neorec.database.mapping import Mapping
from neorec.database.paths import Path
from neorec.errors import InvalidInput
from neorec.recommenders import named
from neorec.resources import CYPHER


def query(
    name: Annotated[
        str | None, typer.Argument(help="A query's name or number. Leave it out to list them.")
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option("--param", "-p", metavar="KEY=VALUE", help="Set a parameter. Repeatable."),
    ] = None,
    text_only: Annotated[
        bool, typer.Option("--print", help="Print the Cypher, in your graph's names, to paste.")
    ] = False,
    format: FormatOption = Format.table,
    env_file: EnvFileOption = None,
    maps: MapOption = None,
) -> None:
    """Run one of the tour's Cypher queries, print it, or list them."""
    parameters = assignments(param, "--param")
    if name is None:
        listed = [
            {"name": found.name, "summary": found.summary, "parameters": list(found.examples)}
            for found in map(tour.find, tour.names())
        ]
        show(listed, format, f"The queries in {CYPHER}")
        return
    declared = named.every().get(methods.spelled(parameters.get("method", "")))
    mapping = Mapping.configured(assignments(maps, "--map"))
    mapping = mapping.overridden(declared.graph if declared else {})
    found = tour.find(name, mapping)
    if found.writes and not Path.parse(mapping.rated).is_plain:
        raise InvalidInput(f"{found.name} cannot write an event along the path {mapping.rated}.")
    if text_only:
        if parameters.keys() - {"method"} or (parameters and not declared):
            raise InvalidInput(
                "--print takes no --param but a known method. Edit the query's first WITH line."
            )
        method = declared.name if declared else "blend"
        print(found.pasteable.replace("'blend' AS", f"'{method}' AS"), end="")
        return
    with open_graph(env_file, maps) as graph:
        rows = graph.query(name, **parameters)
    if format is not Format.json:
        rows = [{key: _captioned(value, mapping) for key, value in row.items()} for row in rows]
    show(rows, format, found.summary)
    if not rows:
        say(f"No rows. `neorec query {found.name} --print` shows the query.")


def _captioned(value: Any, mapping: Mapping) -> Any:
    """Paths, which come as a node, a type, a node and so on, as text."""
    if isinstance(value, dict):
        keys = mapping.title, mapping.movie_key, mapping.user_key, mapping.genre_key
        return next((f"({value[key]})" for key in keys if key in value), "()")
    if not isinstance(value, list):
        return value
    parts = [_captioned(part, mapping) for part in value]
    return "-".join(parts) if value and isinstance(value[0], dict) else parts
