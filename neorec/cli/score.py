"""`neorec score` and `neorec unscore`."""

from typing import Annotated

import typer

from neorec.cli.connection import EnvFileOption, MapOption, open_graph
from neorec.cli.model_options import (
    GenresOption,
    MethodsOption,
    MinRatingOption,
    SeedOption,
    SetOption,
    WeightOption,
    chosen_methods,
    named,
)
from neorec.cli.terminal import say
from neorec.errors import InvalidInput

TOP = 20


def score(
    method: MethodsOption = None,
    top: Annotated[
        int | None, typer.Option(help=f"Movies to store per user and method.  [default: {TOP}]")
    ] = None,
    settings: SetOption = None,
    seed: SeedOption = None,
    genres: GenresOption = True,
    weight: WeightOption = False,
    min_rating: MinRatingOption = None,
    variety: Annotated[
        float, typer.Option(min=0, max=1, help="Trade accuracy for less popular movies.")
    ] = 0,
    changed: Annotated[
        bool, typer.Option("--changed", help="Refresh only the users whose ratings changed.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Score and write on this Dask cluster.")
    ] = None,
    env_file: EnvFileOption = None,
    maps: MapOption = None,
) -> None:
    """Export the graph, fit the methods, and write each user's best unseen movies back."""
    if changed:
        valued = any(option is not None for option in (top, seed, min_rating, scheduler))
        if valued or settings or weight or variety or not genres:
            raise InvalidInput(
                "--changed keeps the last run's models and options, and takes only -m. "
                "Leave out the other options, or --changed."
            )
        with open_graph(env_file, maps) as graph:
            _report_refresh(graph.refresh(named(method)))
        return
    methods = chosen_methods(method, settings, seed)
    with open_graph(env_file, maps) as graph:
        runs = graph.score(
            methods,
            top=TOP if top is None else top,
            genres=genres,
            weight=weight,
            min_rating=min_rating,
            variety=variety,
            scheduler=scheduler,
            skip_too_large=not named(method),
        )
    names = ", ".join(run["method"] for run in runs)
    if runs[0]["scale"] != "none":
        say(f"The values are read as {runs[0]['scale']}.")
    say(f"Scored {runs[0]['users']:,} users with {names}. Next: `neorec recommend USER`.")


def unscore(
    method: MethodsOption = None, env_file: EnvFileOption = None, maps: MapOption = None
) -> None:
    """Remove neorec's scores, runs and saved models. Other tools' scores stay."""
    with open_graph(env_file, maps) as graph:
        removed = graph.unscore(named(method))
    say(f"Removed {removed:,} SCORE and SIMILAR relationships.")


def _report_refresh(rows: list[dict]) -> None:
    for row in rows:
        say(f"{row['method']}: refreshed {row['users']:,} user{'' if row['users'] == 1 else 's'}.")
    for reason in dict.fromkeys(row["due"] for row in rows if row["due"]):
        say(f"A full run is due: {reason}. Run `neorec score`.")
