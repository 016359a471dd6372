"""`neorec evaluate` and `neorec tune`, on files or on the database, which they only read."""

from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neorec import config
from neorec.cli.model_options import MethodsOption, SeedOption, SetOption, chosen_methods, named
from neorec.cli.option_groups import with_group
from neorec.cli.source_options import Ratings
from neorec.cli.terminal import Format, FormatOption, assignments, say, show
from neorec.errors import NeorecError
from neorec.methods import Method, known_name
from neorec.recommenders.save_parameters import save_parameters

if TYPE_CHECKING:
    import pandas as pd

Relevant = StrEnum("Relevant", ["watched", "liked"])


@dataclass(frozen=True)
class Experiment(Ratings):
    """Which methods to try, and on which held-out ratings."""

    method: MethodsOption = None
    settings: SetOption = None
    seed: SeedOption = None
    test: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Test ratings, which are taken out of training."),
    ] = None
    split: Annotated[
        str | None,
        typer.Option(
            metavar="NAME[:SIZE]",
            help="random:10 (the default) or latest:10 per user, folds:5, time:0.2 or cold:0.2.",
        ),
    ] = None
    relevant: Annotated[Relevant, typer.Option(help="Which held-out movies count as hits.")] = (
        Relevant.watched
    )
    format: FormatOption = Format.table

    def methods(self) -> list[Method]:
        return chosen_methods(self.method, self.settings, self.seed)

    def fixed(self, method: Method) -> list[str]:
        """The parameters of `method` that --set gives."""
        keys = (key.split(".", 1) for key in assignments(self.settings, "--set"))
        return [name.replace("-", "_") for owner, name in keys if known_name(owner) == method.name]

    def arguments(self) -> dict[str, Any]:
        """Those that `evaluation.evaluate` and `evaluation.tune` share."""
        from neorec.sources import read_test

        columns, hints = assignments(self.column, "--column"), (self.day_first, self.decimal)
        only_for_test = self.test and self.source is None
        return {
            "test": self.test and read_test(self.test, columns, *hints),
            "data": (replace(self, column=None) if only_for_test else self).data(),
            "split": self.split or "random",
            "relevant": str(self.relevant),
            "seed": self.seed or 0,
        }


@with_group
def evaluate(
    experiment: Experiment,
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
) -> None:
    """Measure how well methods rank ratings that are hidden from them."""
    from neorec import evaluation

    if experiment.test and experiment.split:
        raise NeorecError("--test and --split both choose the test ratings. Give only one.")
    if report and not (report.suffix.lower() in (".html", ".htm") and report.parent.is_dir()):
        raise NeorecError(f"--report takes an .html file in a folder that exists, not {report}.")
    results = evaluation.evaluate(
        methods=experiment.methods(),
        cutoffs=cutoff or [10],
        variety=variety or (),
        skip_refusals=not named(experiment.method),
        **experiment.arguments(),
    )
    _show_results(results, experiment.format)
    if report:
        subject = Path(experiment.source).resolve().name if experiment.source else "the database"
        report.write_text(evaluation.html_report(results, f"Evaluation on {subject}"), "utf-8")
        say(f"Wrote {report}.")


@with_group
def tune(
    experiment: Experiment,
    seconds: Annotated[float, typer.Option(help="The time budget for each method.")] = 60,
    trials: Annotated[
        int | None, typer.Option(min=1, help="Stop after this many, which repeats exactly.")
    ] = None,
    metric: Annotated[
        str, typer.Option(help="agreement, map, ndcg@K, recall@K or precision@K.")
    ] = "ndcg@10",
    save: Annotated[bool, typer.Option(help=f"Write the best parameters to {config.FILE}.")] = True,
) -> None:
    """Search for better parameters on a validation split, and save them.

    A parameter given with --set is held fixed.
    """
    from neorec.evaluation import tuning

    chosen = {each: experiment.fixed(each) for each in experiment.methods()}
    if not named(experiment.method):
        chosen = {each: fixed for each, fixed in chosen.items() if tuning.searched(each, fixed)}
    for each, fixed in chosen.items():
        tuning.require_tunable(each, fixed)
    arguments = experiment.arguments()
    arguments.update(seconds=seconds, trials=trials, metric=metric)
    rows = []
    for each, fixed in chosen.items():
        found = tuning.tune(method=each, fixed=fixed, **arguments)
        scores = found.trials["score"]
        rows.append(
            {"method": each.name, "trials": len(scores), "metric": metric}
            | {"default": float(scores[0]), "best": float(scores.max())}
            | {"parameters": [f"{name}={value}" for name, value in found.parameters.items()]}
        )
        if save:
            save_parameters(each.name, found.parameters)
            say(f"Saved [methods.{each.name}] in {config.FILE}.")
    show(rows, experiment.format, "Scores on the validation split")


def _show_results(results: "pd.DataFrame", format: Format) -> None:
    from neorec.evaluation.tables import caption, tables

    if format is not Format.table:
        show(results, format)
        return
    print(caption(results))
    for title, table in tables(results):
        print()
        show(table, format, title)
