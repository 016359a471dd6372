"""The options that choose and configure methods, shared by `score`, `evaluate` and `tune`."""

from collections.abc import Iterable
from typing import Annotated

import typer

from neorec import methods
from neorec.cli.terminal import assignments
from neorec.errors import InvalidInput
from neorec.recommenders.named import Recommender, chosen, every, find

MethodsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--method",
        "-m",
        help="A method or recommender, or `all`. Repeatable. See `neorec methods`.",
    ),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="METHOD.NAME=VALUE", help="Set a parameter. Repeatable."),
]
SeedOption = Annotated[int | None, typer.Option(min=0, help="Seed for all that is random.")]
GenresOption = Annotated[bool, typer.Option("--genres/--no-genres", help="Let walks use genres.")]
WeightOption = Annotated[bool, typer.Option("--weight", help="Weigh each edge by its rating.")]
MinRatingOption = Annotated[
    float | None, typer.Option(help="Learn only from ratings at or above this.")
]


def named(entries: Iterable[str] | None) -> list[str] | None:
    """The names that -m gives one by one. None without -m, and for `all`."""
    names = [methods.spelled(name) for entry in entries or () for name in entry.split(",")]
    return None if not names or "all" in names else list(dict.fromkeys(names))


def chosen_methods(
    names: Iterable[str] | None, settings: Iterable[str] | None, seed: int | None
) -> list[Recommender]:
    """The recommenders to run, configured by `neorec.toml`, then by `--seed`, then by `--set`."""
    wanted = named(names) or (every() if names else None)
    found = {recommender.name: recommender for recommender in chosen(wanted)}
    for name, recommender in found.items():
        if seed is not None and "seed" in recommender.create().parameters:
            found[name] = recommender.with_parameters(seed=seed)
    for name, values in set_parameters(settings).items():
        if name not in found:
            raise InvalidInput(f"--set names {name}, which is not being run. Add -m {name}.")
        found[name] = found[name].with_parameters(**values)
    for recommender in found.values():
        recommender.create()  # A wrong parameter is refused before any work.
    return list(found.values())


def set_parameters(settings: Iterable[str] | None) -> dict[str, dict[str, str]]:
    """The values that --set gives, by recommender and parameter."""
    values: dict[str, dict[str, str]] = {}
    for key, value in assignments(settings, "--set").items():
        name, dot, parameter = key.partition(".")
        if not dot:
            raise InvalidInput(f"--set takes METHOD.NAME=VALUE, as in bpr.factors=64, not {key!r}.")
        values.setdefault(find(name).name, {})[parameter.replace("-", "_")] = value
    return values
