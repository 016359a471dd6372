"""`neorec evaluate` and `neorec tune`, on files or on the database, which they only read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

from neorec import config, disk, evaluation
from neorec.arguments import listed
from neorec.cli.model_options import (
    MethodsOption,
    SeedOption,
    SetOption,
    chosen_methods,
    named,
    set_parameters,
)
from neorec.cli.option_groups import with_group
from neorec.cli.source_options import Ratings
from neorec.cli.terminal import Format, FormatOption, assignments, say, show
from neorec.errors import InvalidInput
from neorec.evaluation import tuning
from neorec.evaluation.tables import caption, tables
from neorec.recommenders.named import Recommender
from neorec.recommenders.save_parameters import save_parameters
from neorec.sources import read_test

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

    def by_mapping(self) -> Iterator[tuple["Experiment", list[Recommender]]]:
        """The recommenders in groups that learn from the same data, and so can be compared."""
        groups: dict[str, list[Recommender]] = {}
        for each in chosen_methods(self.method, self.settings, self.seed):
            if each.graph and self.source is not None:
                say(
                    f"{each.name} learns from {self.source}. Its mapping is for the database alone."
                )
            groups.setdefault("" if self.source else repr(each.graph), []).append(each)
        for group in groups.values():
            own = [f"{key}={','.join(map(str, listed(x)))}" for key, x in group[0].graph.items()]
            yield replace(self, maps=[*(self.maps or ()), *own]), group

    def arguments(self) -> dict[str, Any]:
        """The keywords that `evaluation.evaluate` and `evaluation.tune` share."""
        columns = assignments(self.column, "--column")
        # When the database is the training data, --column describes the test file alone.
        only_for_test = self.test and self.source is None
        data = (replace(self, column=None) if only_for_test else self).data()
        hints = self.day_first, self.decimal, self.encoding
        return {
            "test": self.test and read_test(self.test, columns, *hints, like=data),
            "data": data,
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
    if experiment.test and experiment.split:
        raise InvalidInput("--test and --split both choose the test ratings. Give only one.")
    if report and not (report.suffix.lower() in (".html", ".htm") and report.parent.is_dir()):
        raise InvalidInput(f"--report takes an .html file in a folder that exists, not {report}.")
    groups = list(experiment.by_mapping())
    if report and len(groups) > 1:
        raise InvalidInput("A report compares recommenders of one mapping. Name those with -m.")
    options: dict[str, Any] = {"cutoffs": cutoff or [10], "variety": variety or ()}
    options["skip_refusals"] = not named(experiment.method)
    results = [
        evaluation.evaluate(methods=group, **options, **own.arguments()) for own, group in groups
    ]
    _show_results(results, experiment.format)
    if report:
        subject = Path(experiment.source).resolve().name if experiment.source else "the database"
        page = evaluation.html_report(results[0], f"Evaluation on {subject}")
        with disk.writing(report):
            report.write_text(page, "utf-8")
        say(f"Wrote {report}.")


@with_group
def tune(
    experiment: Experiment,
    seconds: Annotated[float, typer.Option(help="The time budget for each method.")] = 60,
    trials: Annotated[
        int | None, typer.Option(min=1, help="Stop after this many, for a repeatable result.")
    ] = None,
    metric: Annotated[
        str, typer.Option(help="agreement, map, ndcg@K, recall@K or precision@K.")
    ] = "ndcg@10",
    save: Annotated[bool, typer.Option(help=f"Write the best parameters to {config.FILE}.")] = True,
) -> None:
    """Search for better parameters on a validation split, and save them.

    A parameter given with --set is held fixed.
    """
    fixed, rows = set_parameters(experiment.settings), []

    def tunable(each: Recommender) -> bool:
        """Whether it has parameters to search. If it has none and -m names it, this raises."""
        ranges = tuning.require_tunable if named(experiment.method) else tuning.searched
        return bool(ranges(each.create(), fixed.get(each.name, ())))

    groups = [(own, list(filter(tunable, group))) for own, group in experiment.by_mapping()]
    for own, group in groups:
        arguments = own.arguments()
        arguments.update(seconds=seconds, trials=trials, metric=metric)
        for each in group:
            found = tuning.tune(method=each, fixed=fixed.get(each.name, ()), **arguments)
            scores = found.trials["score"]
            rows.append(
                {"method": each.name, "trials": len(scores), "metric": metric}
                | {"default": float(scores[0]), "best": float(scores.max())}
                | {"parameters": [f"{name}={value}" for name, value in found.parameters.items()]}
            )
            if save:
                say(f"Saved {save_parameters(each.name, found.parameters)} in {config.FILE}.")
    show(rows, experiment.format, "Scores on the validation split")


def _show_results(results: list[pd.DataFrame], format: Format) -> None:
    if format is not Format.table:
        show(pd.concat(results), format)
        return
    for frame in results:
        print(caption(frame))
        for title, table in tables(frame):
            print()
            show(table, format, title)
