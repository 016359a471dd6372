"""The parts of blend that are a short vector per user times a short vector per movie."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from neorec.data.dataset import Dataset
from neorec.methods.blend import taste
from neorec.methods.bpr.factor_model import FactorModel

AVERSION = -0.15  # BPR would take a rating with less taste than this for a liking
GENRES = 64  # the commonest
ERAS = 10
PRIOR = 2  # ratings added to both a user's count and the expected one


@dataclass(frozen=True, eq=False)
class Profile:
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

    def leanings(self, data: Dataset) -> np.ndarray:
        watched = data.ratings.matrix((taste.taste(data) > 0).astype(np.float32), len(data.movies))
        expected = np.outer(watched.sum(axis=1), self.usual)
        return np.log((watched @ self.traits + PRIOR) / (expected + PRIOR), dtype=np.float32)


def products(
    data: Dataset, factors: Iterable[FactorModel], profile: Profile
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each part's user vectors and movie vectors."""
    ones = np.ones((len(data.users), 1), np.float32)
    learned = {
        model.method.name: (
            np.hstack([model.user_factors, ones]),
            np.column_stack([model.movie_factors, model.bias]),
        )
        for model in factors
    }
    return learned | {
        "profile": (profile.leanings(data), profile.traits),
        "popular": (ones, profile.fame[:, None]),
    }


def without_aversions(data: Dataset) -> Dataset:
    return data.where(taste.taste(data) > AVERSION)


def by_taste(factors: FactorModel) -> FactorModel:
    """BPR learns from everything watched. Move each user by what leaving out aversions changes."""
    data, kept = factors.data, taste.taste(factors.data) > AVERSION
    if kept.all():
        return factors
    user = data.ratings.user
    averse = np.isin(user, user[~kept])
    without, with_all = (factors.fold_in(data.where(keep)) for keep in (averse & kept, averse))
    moved = factors.user_factors + without.user_factors - with_all.user_factors
    return replace(factors, user_factors=moved)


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
