"""`neorec evaluate` and `neorec tune`, on files or on the database, which they only read."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neorec import config
from neorec.cli import model_options as model
from neorec.cli import source_options as reading
from neorec.cli.common import Format, FormatOption, assignments, say, show
from neorec.cli.connection import EnvFileOption, MapOption, open_graph
from neorec.errors import NeorecError
from neorec.methods import Method, known_name

if TYPE_CHECKING:
    import pandas as pd

    from neorec.engine.dataset import Dataset


class Relevant(StrEnum):
    watched = "watched"
    liked = "liked"


SourceArgument = Annotated[
    str | None, typer.Argument(help=f"{reading.SOURCE_HELP} Default: the database.")
]
TestOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Test ratings, which are taken out of training.")
]
SplitOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME[:SIZE]",
        help="random:10 (the default) or latest:10 per user, folds:5, time:0.2 or cold:0.2.",
    ),
]
RelevantOption = Annotated[Relevant, typer.Option(help="Which held-out movies count as hits.")]


def evaluate(
    context: typer.Context,
    source: SourceArgument = None,
    method: model.MethodsOption = None,
    test: TestOption = None,
    split: SplitOption = None,
    relevant: RelevantOption = Relevant.watched,
    cutoff: Annotated[
        list[int] | None,
        typer.Option("--cutoff", "-k", min=1, help="List length (default 10). Repeatable."),
    ] = None,
    variety: Annotated[
        list[float] | None,
        typer.Option(help="Also measure each method at this variety, from 0 to 1. Repeatable."),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", dir_okay=False, help="Also write a page with charts."),
    ] = None,
    format: FormatOption = Format.table,
    settings: model.SetOption = None,
    seed: model.SeedOption = None,
    genres: model.GenresOption = True,
    weight: model.WeightOption = False,
    min_rating: model.MinRatingOption = None,
    movies: reading.MoviesOption = None,
    users: reading.UsersOption = None,
    genres_file: reading.GenresFileOption = None,
    tags: reading.TagsOption = None,
    column: reading.ColumnOption = None,
    day_first: reading.DayFirstOption = None,
    decimal: reading.DecimalOption = None,
    env_file: EnvFileOption = None,
    maps: MapOption = None,
) -> None:
    """Measure how well methods rank ratings that are hidden from them."""
    from neorec import evaluation

    if test and split:
        raise NeorecError("--test and --split both choose the test ratings. Give only one.")
    if report and not (report.suffix.lower() in (".html", ".htm") and report.parent.is_dir()):
        raise NeorecError(f"--report takes an .html file in a folder that exists, not {report}.")
    results = evaluation.evaluate(
        methods=model.chosen_methods(method, settings, seed),
        cutoffs=cutoff or [10],
        variety=variety or (),
        skip_refusals=not _named(method),
        **_experiment(context.params),
    )
    _show_results(results, format)
    if report:
        title = f"Evaluation on {Path(source).resolve().name if source else 'the database'}"
        report.write_text(evaluation.html_report(results, title), "utf-8")
        say(f"Wrote {report}.")


def tune(
    context: typer.Context,
    source: SourceArgument = None,
    method: model.MethodsOption = None,
    seconds: Annotated[float, typer.Option(help="The time budget for each method.")] = 60,
    trials: Annotated[
        int | None, typer.Option(min=1, help="Stop after this many, which repeats exactly.")
    ] = None,
    metric: Annotated[
        str, typer.Option(help="agreement, map, ndcg@K, recall@K or precision@K.")
    ] = "ndcg@10",
    save: Annotated[bool, typer.Option(help=f"Write the best parameters to {config.FILE}.")] = True,
    test: TestOption = None,
    split: SplitOption = None,
    relevant: RelevantOption = Relevant.watched,
    format: FormatOption = Format.table,
    settings: model.SetOption = None,
    seed: model.SeedOption = None,
    genres: model.GenresOption = True,
    weight: model.WeightOption = False,
    min_rating: model.MinRatingOption = None,
    movies: reading.MoviesOption = None,
    users: reading.UsersOption = None,
    genres_file: reading.GenresFileOption = None,
    tags: reading.TagsOption = None,
    column: reading.ColumnOption = None,
    day_first: reading.DayFirstOption = None,
    decimal: reading.DecimalOption = None,
    env_file: EnvFileOption = None,
    maps: MapOption = None,
) -> None:
    """Search for better parameters on a validation split, and save them.

    A parameter given with --set is held fixed.
    """
    from neorec.evaluation import tuning

    chosen = {each: _fixed(each, settings) for each in model.chosen_methods(method, settings, seed)}
    if not _named(method):
        chosen = {each: fixed for each, fixed in chosen.items() if tuning.searched(each, fixed)}
    for each, fixed in chosen.items():
        tuning.require_tunable(each, fixed)
    experiment = _experiment(context.params)
    budget: dict[str, Any] = {"seconds": seconds, "trials": trials, "metric": metric}
    rows = []
    for each, fixed in chosen.items():
        found = tuning.tune(method=each, fixed=fixed, **budget, **experiment)
        scores = found.trials["score"]
        rows.append(
            {"method": each.name, "trials": len(scores), "metric": metric}
            | {"default": float(scores[0]), "best": float(scores.max())}
            | {"parameters": [f"{name}={value}" for name, value in found.parameters.items()]}
        )
        if save:
            config.save_parameters(each.name, found.parameters)
            say(f"Saved [methods.{each.name}] in {config.FILE}.")
    show(rows, format, "Scores on the validation split")


def _experiment(options: dict[str, Any]) -> dict[str, Any]:
    """The arguments that evaluating and tuning share, from the options that they share."""
    from neorec.sources import read_test

    test = options["test"]
    if test is not None:
        hints = {name: options[name] for name in ("day_first", "decimal")}
        test = read_test(test, assignments(options["column"], "--column"), **hints)
    return {
        "data": _data(options),
        "test": test,
        "split": options["split"] or "random",
        "relevant": str(options["relevant"]),
        "seed": options["seed"] or 0,
        **{name: options[name] for name in ("genres", "weight", "min_rating")},
    }


def _data(options: dict[str, Any]) -> "Dataset":
    files = {name: options[name] for name in ("movies", "users", "genres_file", "tags")}
    if options["source"] is not None:
        hints = {name: options[name] for name in ("column", "day_first", "decimal")}
        return reading.read_source(options["source"], **files, **hints).data
    if any(files.values()):
        raise NeorecError("--movies, --users, --genres-file and --tags need a SOURCE of ratings.")
    with open_graph(options["env_file"], options["maps"]) as graph:
        return graph.export()


def _named(names: list[str] | None) -> bool:
    """Whether the user chose each method, rather than the defaults or `all`."""
    return bool(names) and "all" not in ",".join(names or ()).lower().split(",")


def _fixed(method: Method, settings: list[str] | None) -> list[str]:
    keys = (key.split(".", 1) for key in assignments(settings, "--set"))
    return [name.replace("-", "_") for owner, name in keys if known_name(owner) == method.name]


def _show_results(results: "pd.DataFrame", format: Format) -> None:
    from neorec.evaluation.tables import caption, tables

    if format is not Format.table:
        show(results, format)
        return
    print(caption(results))
    for title, table in tables(results):
        print()
        show(table, format, title)
