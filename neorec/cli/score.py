"""`neorec score`."""

from typing import Annotated

import typer

from neorec import progress
from neorec.cli.connection import EnvFileOption, MapOption, open_graph
from neorec.cli.display import log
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
from neorec.cli.terminal import Format, FormatOption, show
from neorec.errors import InvalidInput

TOP = 20
COUNTS = ("lists", "users", "movies", "ratings", "top")
COLUMNS = ("method", "run", "status", *COUNTS, "scale", "quality", "popularQuality")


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
    similar: Annotated[
        bool, typer.Option("--similar/--no-similar", help="Store each movie's similar movies.")
    ] = True,
    force: Annotated[
        bool, typer.Option("--force", help="Go on though the data or the quality has collapsed.")
    ] = False,
    format: FormatOption = Format.table,
    env_file: EnvFileOption = None,
    maps: MapOption = None,
) -> None:
    """Export the graph, fit the methods, and write each user's best unseen movies back."""
    if changed:
        has_value = any(option is not None for option in (top, seed, min_rating, scheduler))
        if has_value or settings or weight or variety or not (genres and similar):
            raise InvalidInput(
                "--changed keeps the last run's models and options, and takes only -m, --force "
                "and --format. Leave out the other options, or --changed."
            )
        with open_graph(env_file, maps) as graph:
            _report_refresh(graph.refresh(named(method), force), format)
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
            similar=similar,
            force=force,
        )
    _report_run(runs, format)


def _report_run(runs: list[dict], format: Format) -> None:
    names, lists = ", ".join(run["method"] for run in runs), max(run["lists"] for run in runs)
    with progress.labelled(runs[0]["run"]):
        if runs[0]["scale"] != "none":
            log(f"The ratings' values are read as {runs[0]['scale']}.")
        for run in runs:
            if "quality" in run:
                figures = f"{run['quality']:.3f}, and popularity's {run['popularQuality']:.3f}"
                log(f"{run['method']}'s nDCG@10 on held-out ratings is {figures}.")
        everyone = max(run["users"] for run in runs)
        users = f"{lists:,}" if lists >= everyone else f"{lists:,} of {everyone:,}"
        log(f"Scored {users} users with {names}. Next: `neorec recommend USER`.")
    if format is not Format.table:
        show([{column: run.get(column) for column in COLUMNS} for run in runs], format)


def _report_refresh(rows: list[dict], format: Format) -> None:
    for row in rows:
        with progress.labelled(row["run"]):
            log(f"{row['method']}: refreshed {row['users']:,} user{'s' * (row['users'] != 1)}.")
    for reason in dict.fromkeys(row["due"] for row in rows if row["due"]):
        with progress.labelled("refresh"):
            log(f"A full run is due: {reason}. Run `neorec score`.")
    if format is not Format.table:
        show(rows, format)
