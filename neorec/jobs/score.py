"""A full run: export the graph, fit the methods, write their lists back."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from typing import TYPE_CHECKING

from neorec import machine, progress
from neorec.arguments import checked_variety
from neorec.data.histories import GraphOptions
from neorec.database.export import export
from neorec.database.scores import fingerprints, runs
from neorec.database.session import Row, Session
from neorec.errors import NeorecError, TooLarge
from neorec.jobs.publish import Run, check_top
from neorec.methods import Method
from neorec.methods.shared import Shared
from neorec.recommenders import named
from neorec.recommenders.fitted import FittedModel
from neorec.recommenders.fitting import fit

if TYPE_CHECKING:
    from neorec.jobs.cluster import Cluster

MOST_RATINGS = 2_000_000_000  # sparse matrices count their entries in 32 bits
BYTES_PER_RATING = 40  # less than any run needs


def score(
    session: Session,
    methods: named.Choice | Iterable[named.Choice] | None = None,
    *,
    top: int = 20,
    genres: bool = True,
    weight: bool = False,
    min_rating: float | None = None,
    variety: float = 0,
    scheduler: str | None = None,
    skip_too_large: bool = False,
) -> list[Row]:
    """Score every user, and return the properties of each method's ScoreRun.

    With the default methods, or `skip_too_large`, one that would not fit in memory is left out.
    """
    chosen = [recommender.create() for recommender in named.chosen(methods)]
    names = [method.name for method in chosen]
    if not names or len(set(names)) < len(names):
        raise NeorecError("Name at least one method, and none twice.")
    check_top(top)
    checked_variety(variety)
    options = GraphOptions(genres, weight, min_rating)
    with _cluster(scheduler) as cluster, runs.writing(session, "score"):
        # Taken first: a rating that arrives during the export then counts as a change.
        with progress.task("Taking the ratings' fingerprints"):
            size = session.read("graph/size")[0]
            _require_room(size["ratings"])
            before = fingerprints.current(session)
        fitted = _fitted(session, chosen, options, variety, skip_too_large or methods is None)
        return Run(session, runs.new_id(), top, size, before, cluster).write(names, fitted)


def _require_room(ratings: int) -> None:
    most = min(MOST_RATINGS, machine.total_memory() // BYTES_PER_RATING)
    if ratings > most:
        raise TooLarge(
            f"The graph has {ratings:,} ratings, and this machine can score {most:,}. Each takes "
            f"{BYTES_PER_RATING} bytes of memory or more, and the limit is {MOST_RATINGS:,}."
        )


def _fitted(
    session: Session, methods: list[Method], options: GraphOptions, variety: float, skip: bool
) -> Iterator[FittedModel]:
    """One model at a time. None is kept here, and the data goes after the last."""
    times = any(method.reads_ratings for method in methods)
    data = export(session, ratings=times or options.read_ratings, timestamps=times)
    data = data.with_options(**asdict(options))
    if not skip:
        for method in methods:
            method.require_room(data)
    skipped, shared = 0, Shared(data)
    for method in sorted(methods, key=lambda method: method.reads_lplus):  # Its matrix stays.
        try:
            yield _fit(method, shared).with_variety(variety)
        except TooLarge as error:
            skipped += 1
            if not skip or skipped == len(methods):
                raise
            progress.log.warning("Skipped %s. %s", method.name, error)


def _fit(method: Method, shared: Shared) -> FittedModel:
    with progress.task(f"Fitting {method.name}"):
        return fit(method, shared.data, shared=shared)


def _cluster(scheduler: str | None) -> AbstractContextManager["Cluster | None"]:
    if scheduler is None:
        return nullcontext()
    from neorec.jobs.cluster import connected

    return connected(scheduler)
