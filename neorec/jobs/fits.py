"""The fits of one data set, which are the same work in this process and on a Dask worker."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from neorec import progress
from neorec.data.dataset import Dataset
from neorec.database.scores import models, runs
from neorec.database.session import Row, Session
from neorec.errors import InvalidInput, TooLarge, Unavailable
from neorec.jobs.validation import Validation
from neorec.methods.shared import Shared
from neorec.recommenders.fitted import FittedModel
from neorec.recommenders.fitting import fit
from neorec.recommenders.named import Recommender


@dataclass(frozen=True)
class Fit:
    """A recommender to fit, and its last run's model if it can build on that."""

    recommender: Recommender
    earlier: FittedModel | None = None

    @classmethod
    def after_last_run(cls, session: Session, recommender: Recommender) -> "Fit":
        found = runs.named_here(session, recommender.name)
        # A model with no checksum is of format 1, and has nothing to build on.
        last = next((x for x in found if x["status"] == "complete" and "checksum" in x), None)
        if not (last and recommender.create().builds_on_earlier):
            return cls(recommender)
        try:
            return cls(recommender, models.load(session, last))
        except (InvalidInput, Unavailable) as error:
            progress.log.debug("%s starts afresh: %s", recommender.name, error)
            return cls(recommender)

    @property
    def reads_lplus(self) -> bool:
        return self.recommender.create().reads_lplus


@dataclass(frozen=True)
class Outcome:
    """A model with its ScoreRun's figures of quality, or the reason that there is none."""

    name: str
    model: FittedModel | TooLarge
    quality: Row


Fitter = Callable[[Dataset, list[Fit]], Iterable[Outcome]]


def in_turn(data: Dataset, fits: list[Fit], spread: Callable = map) -> Iterator[Outcome]:
    """Fit one at a time. Those that need L+ come last, since its matrix stays."""
    shared, validation = Shared(data, spread=spread), Validation(data)
    for each in sorted(fits, key=lambda each: each.reads_lplus):
        yield _outcome(each, shared, validation)


def _outcome(job: Fit, shared: Shared, validation: Validation) -> Outcome:
    name = job.recommender.name
    try:
        with progress.task(f"Fitting {name}"):
            model = fit(job.recommender, shared.data, shared=shared, earlier=job.earlier)
    except TooLarge as error:
        return Outcome(name, error, {})
    return Outcome(name, model, validation.of(model))
