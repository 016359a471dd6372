"""A full run: export the graph, fit the methods, write their lists back."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from neorec import progress
from neorec.engine.dataset import Dataset
from neorec.errors import NeorecError, TooLarge
from neorec.methods import DEFAULT_METHODS, Method, create, fit
from neorec.methods.model import Model
from neorec.store import fingerprints, runs
from neorec.store.export import export
from neorec.store.publish import Run, check_top
from neorec.store.session import Row, Session

if TYPE_CHECKING:
    from neorec.store.cluster import Cluster


def score(
    session: Session,
    methods: str | Method | Iterable[str | Method] | None = None,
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
    chosen = _chosen(methods)
    check_top(top)
    if not 0 <= variety <= 1:
        raise NeorecError(f"--variety must be from 0 to 1, not {variety}.")
    with _cluster(scheduler) as cluster, runs.writing(session, "score"):
        # Taken first: a rating that arrives during the export then counts as a change.
        size, before = session.read("graph-size")[0], fingerprints.current(session)
        stars_and_times = any(method.reads_ratings for method in chosen)
        stars = stars_and_times or weight or min_rating is not None
        data = export(session, ratings=stars, timestamps=stars_and_times)
        data = data.with_options(genres=genres, weight=weight, min_rating=min_rating)
        # Nothing is written until every fit has succeeded.
        fitted = _fitted(chosen, data, skip_too_large or methods is None)
        if variety:
            fitted = [model.with_variety(variety) for model in fitted]
        return Run(session, runs.new_id(), top, size, before, cluster).write(fitted)


def _chosen(methods: str | Method | Iterable[str | Method] | None) -> list[Method]:
    if isinstance(methods, str | Method):
        methods = [methods]
    chosen = [create(method) for method in (DEFAULT_METHODS if methods is None else methods)]
    if not chosen or len({method.name for method in chosen}) < len(chosen):
        raise NeorecError("Name at least one method, and none twice.")
    return chosen


def _fitted(methods: Sequence[Method], data: Dataset, skip_too_large: bool) -> list[Model]:
    fitted = []
    for method in methods:
        try:
            with progress.task(f"Fitting {method.name}"):
                fitted.append(fit(method, data))
        except TooLarge as error:
            last_hope = method is methods[-1] and not fitted
            if last_hope or not skip_too_large:
                raise
            progress.log.warning("Skipped %s. %s", method.name, error)
    return fitted


def _cluster(scheduler: str | None) -> AbstractContextManager["Cluster | None"]:
    if scheduler is None:
        return nullcontext()
    from neorec.store.cluster import connected

    return connected(scheduler)
