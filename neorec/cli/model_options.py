"""The options that choose and configure methods, shared by `score`, `evaluate` and `tune`."""

from collections.abc import Iterable
from typing import Annotated, Any

import typer

from neorec import config, methods
from neorec.cli.terminal import assignments
from neorec.errors import NeorecError
from neorec.methods import Method

MethodsOption = Annotated[
    list[str] | None,
    typer.Option("--method", "-m", help="A method, or `all`. Repeatable. See `neorec methods`."),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="METHOD.NAME=VALUE", help="Set a parameter. Repeatable."),
]
SeedOption = Annotated[int | None, typer.Option(min=0, help="Seed for all that is random.")]
GenresOption = Annotated[bool, typer.Option("--genres/--no-genres", help="Walk through genres.")]
WeightOption = Annotated[bool, typer.Option("--weight", help="Weigh each edge by its rating.")]
MinRatingOption = Annotated[
    float | None, typer.Option(help="Learn only from ratings at or above this.")
]


def named(entries: Iterable[str] | None) -> list[str] | None:
    """The methods that -m names one by one. None without -m, and for `all`."""
    names = [name for entry in entries or () for name in entry.split(",")]
    return None if not names or "all" in map(str.lower, names) else methods.known_names(names)


def chosen_methods(
    names: Iterable[str] | None, settings: Iterable[str] | None, seed: int | None
) -> list[Method]:
    """The methods to run, configured by `neorec.toml`, then by `--seed`, then by `--set`."""
    wanted = named(names) or (methods.METHODS if names else methods.DEFAULT_METHODS)
    saved = {methods.known_name(name): table for name, table in config.table("methods").items()}
    values: dict[str, dict[str, Any]] = {}
    for name in wanted:
        if not isinstance(table := saved.get(name, {}), dict):
            raise NeorecError(f"In {config.FILE}, put {name}'s parameters under [methods.{name}].")
        seeded = seed is not None and "seed" in methods.method_class(name).declared()
        values[name] = table | ({"seed": seed} if seeded else {})
    for key, value in assignments(settings, "--set").items():
        name, dot, parameter = key.partition(".")
        if not dot:
            raise NeorecError(f"--set takes METHOD.NAME=VALUE, as in bpr.factors=64, not {key!r}.")
        if (name := methods.known_name(name)) not in values:
            raise NeorecError(f"--set {key} is for a method that is not being run. Add -m {name}.")
        values[name][parameter.replace("-", "_")] = value
    return [methods.create(name, **parameters) for name, parameters in values.items()]
