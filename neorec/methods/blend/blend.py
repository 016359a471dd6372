"""The default: a weighted sum of EASE, a random walk, BPR, CA-BPR, a profile and popularity.

EASE and the walk read a history weighted by taste and freshness. `parts` holds the rest,
and `search` learns the parameters and the weights.

Memory: that of its parts. EASE is left out where it does not fit.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from neorec import parallel, progress
from neorec.data.dataset import Dataset
from neorec.data.histories import Histories
from neorec.errors import TooLarge
from neorec.methods.blend import taste
from neorec.methods.blend.parts import Profile, by_taste, products
from neorec.methods.blend.search import Recipe, learn
from neorec.methods.bpr.content_aware import CaBpr
from neorec.methods.bpr.factor_model import FactorModel
from neorec.methods.bpr.plain import Bpr
from neorec.methods.linear.ease import Ease
from neorec.methods.linear.models import LinearModel
from neorec.methods.method import Method, parameter
from neorec.methods.model import Model
from neorec.methods.shared import Shared
from neorec.ranking import reasons
from neorec.ranking.reasons import Entry, Explanations, ranked

MOST_FOR_CA_BPR = 2_000_000  # ratings; past this its gain is not worth its time


@dataclass(frozen=True)
class Blend(Method):
    """EASE, a random walk and BPR combined, tuned on ratings held out of the training data."""

    name = "blend"
    reads_ratings = True

    future: float = parameter(
        0.3,
        "Share of validation users judged on their latest ratings, not random ones.",
        most=1,
        search=(0.0, 1.0),
    )
    factors: int = parameter(64, "Length of BPR's vectors.", least=1, most=2048, search=(32, 256))
    seed: int = parameter(0, "Seed of the validation split and of BPR.", most=2**63 - 1)

    def fit(self, data: Dataset, shared: Shared) -> "BlendModel":
        with_ease = _ease_fits(data)
        kinds = [Bpr, CaBpr] if data.edges.nnz <= MOST_FOR_CA_BPR else [Bpr]
        factorisations = [kind(factors=self.factors, seed=self.seed) for kind in kinds]
        with progress.task("Tuning blend on a validation split"):
            recipe = learn(data, factorisations, with_ease, self.future, self.seed)
        linear: dict[str, Any] = {part.name: part.fit(data, shared) for part in recipe.linear}
        genres = taste.genres_of(data)
        tastes = taste.taste(data.histories, genres)
        factors = {
            method.name: by_taste(method.fit(data, shared), data.histories, tastes)
            for method in factorisations
        }
        return BlendModel(recipe, linear, factors, Profile.of(data), genres)


def _ease_fits(data: Dataset) -> bool:
    try:
        Ease().require_room(data)
    except TooLarge:
        progress.log.info("blend goes without EASE, whose matrix does not fit in memory.")
        return False
    return True


@dataclass(frozen=True, eq=False)
class BlendModel(Model, stored_as="blend"):
    """The linear parts split exactly into a user's movies. The others add one share each."""

    recipe: Recipe
    linear: dict[str, LinearModel]
    factors: dict[str, FactorModel]
    profile: Profile
    genres: sparse.csr_array

    exact = True
    users_per_block = 1024

    @property
    def notes(self) -> dict[str, Any]:
        parts = {part.name: part.parameters for part in self.recipe.linear}
        return {"weights": self.recipe.weights, "recency": self.recipe.recency, **parts}

    def scores(self, histories: Histories) -> np.ndarray:
        (emphasis, sides), weights = self._read(histories), self.recipe.weights
        users = np.hstack([weights[name] * x for name, (x, _) in sides.items()], dtype=np.float32)
        scores = users @ np.vstack([movies.T for _, movies in sides.values()], dtype=np.float32)
        for name, part in self.linear.items():
            sums = part.times(histories.matrix(emphasis))
            sums *= weights[name]
            scores += sums
        return scores

    def likeness(self, movies: np.ndarray) -> np.ndarray:
        """Movies that the walk reaches easily, as far as BPR also finds them alike."""
        reach = self.linear["rp3beta"].likeness(movies)
        reach /= np.maximum(reach.max(axis=1, keepdims=True), 1e-300)
        return np.sqrt(reach) * (1 + self.factors["bpr"].likeness(movies)) / 2

    @property
    def parts(self) -> list[str]:
        return [*self.linear, *self.factors, "profile", "popular"]

    def explanations(self, histories: Histories) -> "BlendExplanations":
        def affinity(movies: np.ndarray) -> np.ndarray:
            weights, parts = self.recipe.weights, self.linear.items()
            return sum((weights[name] * part.columns(movies) for name, part in parts), np.zeros(1))

        ratings, (emphasis, sides) = histories.ratings, self._read(histories)
        citable = (histories.weights > 0) & ~ratings.disliked
        amounts = partial(reasons.gather, ratings, emphasis, affinity)
        return BlendExplanations(ratings, citable, amounts, True, self, emphasis, sides)

    def _read(self, histories: Histories) -> tuple[np.ndarray, dict[str, Any]]:
        """Each rating's weight in the linear parts, and the other parts' two sides."""
        ratings, tastes = histories.ratings, taste.taste(histories, self.genres)
        emphasis = taste.lasting(ratings, tastes)
        if self.recipe.recency:
            emphasis = emphasis + self.recipe.recency * taste.recent(ratings, tastes)
        return emphasis, products(histories, tastes, self.factors, self.profile)


@dataclass(frozen=True, eq=False)
class BlendExplanations(Explanations):
    model: BlendModel
    emphasis: np.ndarray
    sides: dict[str, Any]

    def shares(self, users: np.ndarray, movies: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The first part's is what the others leave, which spares a pass over EASE's matrix."""
        others = np.column_stack([self._share(x, users, movies) for x in self.model.parts[1:]])
        return np.column_stack([scores - others.sum(axis=1), others])

    def account(self, user: np.ndarray, movie: np.ndarray, score: float) -> list[Entry]:
        """Part by part. In a linear part, the user's dislikes are summed up in one last entry."""
        model, entries, own = self.model, list[Entry](), self.ratings.entries(user[0])
        cited = self.citable[own]
        movies = self.ratings.movie[own][cited]
        for name in model.parts:
            if name in model.linear:
                amounts = model.recipe.weights[name] * self._amounts(name)(user, movie)
                entries += ranked(name, "contribution", movies, amounts[cited])
                if amounts[~cited].any():
                    entries.append(Entry(name, "dislikes", None, amounts[~cited].sum()))
            else:
                entries.append(Entry(name, "share", None, self._share(name, user, movie)[0]))
            if name in model.factors:
                likeness = model.factors[name].likeness(movie)[0, movies]
                entries += ranked(name, "evidence", movies, likeness)
        return entries

    def _amounts(self, name: str) -> reasons.Amounts:
        return partial(reasons.gather, self.ratings, self.emphasis, self.model.linear[name].columns)

    def _share(self, name: str, users: np.ndarray, movies: np.ndarray) -> np.ndarray:
        if name in self.model.linear:
            total = reasons.totals(self.ratings, self._amounts(name), users, movies)
        else:
            (left, right), total = self.sides[name], np.empty(len(users))
            for at in parallel.spans(len(users), 1 << 14):
                total[at] = np.einsum("ij,ij->i", left[users[at]], right[movies[at]])
        return self.model.recipe.weights[name] * total
