"""How good a run's model is on ratings that it has not seen, found cheaply for any method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from neorec import progress
from neorec.data import holdout
from neorec.data.dataset import Dataset
from neorec.database.session import Row
from neorec.errors import NeorecError
from neorec.evaluation.metrics import measure
from neorec.methods.method import Method
from neorec.methods.popular import Popular
from neorec.methods.shared import Shared
from neorec.recommenders.fitted import FittedModel
from neorec.recommenders.fitting import fit

FEWEST_USERS = 100  # to be worth a sample
FEWEST_TESTED = 30  # Fewer users give a figure that is mostly chance.
MOST_USERS, MOST_MOVIES, MOST_EVENTS = 2_000, 1_000, 100_000  # in the sample
HELD_OUT = 5  # one in so many of a user's ratings


@dataclass(frozen=True)
class Validation:
    """The models of one data set, judged on one sample of it."""

    data: Dataset

    def of(self, model: FittedModel) -> Row:
        """The ScoreRun's nDCG@10 and popularity's, or nothing if there is too little to test on.

        A method that validates itself is taken at its word. Any other is fitted to the sample.
        """
        if own := model.notes.get("validation"):
            quality, popular, users = own.get("ndcg"), own.get("popular"), own.get("users", 0)
        elif (self.data.targets.counts > 1).sum() < FEWEST_USERS:
            return {}
        else:
            try:
                with progress.task(f"Validating {model.name}"), progress.unheard():
                    quality, popular = self._ndcg(model.method).mean(), self._popular.mean()
            except NeorecError as error:
                progress.log.warning("%s could not be validated on a sample: %s", model.name, error)
                return {}
            users = len(self._popular)
        if users < FEWEST_TESTED:
            return {}
        return {
            "quality": float(quality),
            "popularQuality": float(popular),
            "validatedUsers": users,
        }

    def _ndcg(self, method: Method) -> pd.Series:
        shared, held_out = self._sample
        return measure(fit(method, shared.data, shared=shared), held_out).per_user["ndcg@10"]

    @cached_property
    def _popular(self) -> pd.Series:
        return self._ndcg(Popular())

    @cached_property
    def _sample(self) -> tuple[Shared, Dataset]:
        """Users are drawn by a hash of their ids, so that two runs test much the same people."""
        data = self.data
        active = np.flatnonzero(data.targets.counts > 1)
        drawn = active[pd.util.hash_array(data.users[active]).argsort()][:MOST_USERS]
        affordable = np.searchsorted(data.events.counts[drawn].cumsum(), MOST_EVENTS)
        data = data.only_users(np.sort(drawn[: max(affordable, 2 * FEWEST_USERS)]))
        audience = np.bincount(data.events.movie, minlength=len(data.movies))
        data = data.only_movies(np.sort(np.argsort(-audience, kind="stable")[:MOST_MOVIES]))
        hidden = holdout.per_user(data.targets, -(-data.targets.counts // HELD_OUT), seed=0)
        training, held_out = holdout.split(data, hidden)
        return Shared(training), held_out
