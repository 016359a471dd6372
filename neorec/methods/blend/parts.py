"""The parts of blend that are a short vector per user times a short vector per movie."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from neorec.data.dataset import Dataset
from neorec.data.histories import Histories
from neorec.methods.bpr.factor_model import FactorModel
from neorec.storable import Storable

AVERSION = -0.15  # BPR would take a rating with less taste than this for a liking
GENRES = 64  # the commonest
ERAS = 10
PRIOR = 2  # ratings added to both a user's count and the expected one


@dataclass(frozen=True, eq=False)
class Profile(Storable, stored_as="blend profile"):
    """How much more than others a user watches a movie's genres and era, as a log ratio."""

    traits: np.ndarray  # movies x (genres, then eras)
    usual: np.ndarray  # each trait's share of everybody's ratings
    fame: np.ndarray  # the logarithm of how many users liked each movie

    @classmethod
    def of(cls, data: Dataset) -> "Profile":
        traits = np.hstack([_genres(data), _eras(data)], dtype=np.float32)
        fans = data.ratings.movie[data.ratings.liked & (data.weights > 0)]
        fame = np.log1p(np.bincount(fans, minlength=len(data.movies)))
        return cls(traits, data.popularity @ traits / data.edges.nnz, fame)

    def leanings(self, histories: Histories, taste: np.ndarray) -> np.ndarray:
        watched = histories.matrix((taste > 0).astype(np.float32))
        expected = np.outer(watched.sum(axis=1), self.usual)
        return np.log((watched @ self.traits + PRIOR) / (expected + PRIOR), dtype=np.float32)


def products(
    histories: Histories, taste: np.ndarray, factors: Mapping[str, FactorModel], profile: Profile
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each part's user vectors and movie vectors."""
    ones = np.ones((len(histories), 1), np.float32)
    welcome = replace(histories, weights=histories.weights * (taste > AVERSION))
    learned = {
        name: (
            np.hstack([model.factors_of(welcome), ones]),
            np.column_stack([model.movie_factors, model.bias]),
        )
        for name, model in factors.items()
    }
    return learned | {
        "profile": (profile.leanings(histories, taste), profile.traits),
        "popular": (ones, profile.fame[:, None]),
    }


def by_taste(factors: FactorModel, histories: Histories, taste: np.ndarray) -> FactorModel:
    """BPR learns from everything watched. Move each user by what leaving out aversions changes."""
    kept, user = taste > AVERSION, histories.ratings.user
    if kept.all():
        return factors
    averse, anew = np.isin(user, user[~kept]), np.zeros(len(histories), bool)
    without, with_all = (
        factors.factors_of(replace(histories, weights=histories.weights * keep, trained=anew))
        for keep in (averse & kept, averse)
    )
    return replace(factors, user_factors=factors.user_factors + without - with_all)


def _genres(data: Dataset) -> np.ndarray:
    if "genre" not in data.walk_links:
        return np.zeros((len(data.movies), 0))
    genres = data.links["genre"].matrix
    commonest = genres[:, np.argsort(-genres.sum(axis=0), kind="stable")[:GENRES]].toarray()
    return commonest / np.maximum(commonest.sum(axis=1, keepdims=True), 1)


def _eras(data: Dataset) -> np.ndarray:
    """Runs of years that hold about as many movies each."""
    years = data.years
    if np.isnan(years).all():
        return np.zeros((len(years), 0))
    era = np.nanquantile(years, np.arange(1, ERAS) / ERAS).searchsorted(years)
    return np.eye(ERAS)[era] * ~np.isnan(years)[:, None]
