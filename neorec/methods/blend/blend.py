"""The default: a weighted sum of EASE, a random walk, BPR, CA-BPR, a profile and popularity.

EASE and the walk read a history weighted by taste and freshness. `blend_parts` holds the rest,
and `blend_search` learns the parameters and the weights.

Memory: that of its parts. EASE is left out where it does not fit.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from neorec import methods, parallel, progress
from neorec.data.dataset import Dataset
from neorec.errors import TooLarge
from neorec.methods.blend import taste
from neorec.methods.blend.parts import Profile, by_taste, products, without_aversions
from neorec.methods.blend.search import Recipe, learn
from neorec.methods.bpr.content_aware import CaBpr
from neorec.methods.bpr.factor_model import FactorModel
from neorec.methods.bpr.plain import Bpr
from neorec.methods.linear.ease import Ease
from neorec.methods.linear.models import LinearModel
from neorec.methods.method import Method, parameter
from neorec.methods.model import Entry, Model, ranked
from neorec.ranking import reasons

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

    def fit(self, data: Dataset) -> "BlendModel":
        with_ease = _ease_fits(data)
        kinds = [Bpr, CaBpr] if data.edges.nnz <= MOST_FOR_CA_BPR else [Bpr]
        factorisations = [kind(factors=self.factors, seed=self.seed) for kind in kinds]
        with progress.task("Tuning blend on a validation split"):
            recipe = learn(data, factorisations, with_ease, self.future, self.seed)
        linear: dict[str, Any] = {part.name: methods.fit(part, data) for part in recipe.linear}
        fitted: list[Any] = [methods.fit(method, data) for method in factorisations]
        factors = {model.method.name: by_taste(model) for model in fitted}
        return BlendModel(self, data, recipe, linear, factors, Profile.of(data))


def _ease_fits(data: Dataset) -> bool:
    try:
        Ease().require_room(data)
    except TooLarge:
        progress.log.info("blend goes without EASE, whose matrix does not fit in memory.")
        return False
    return True


@dataclass(frozen=True, eq=False, repr=False)
class BlendModel(Model):
    """The linear parts split exactly into a user's movies. The others add one share each."""

    recipe: Recipe
    linear: dict[str, LinearModel]
    factors: dict[str, FactorModel]
    profile: Profile

    exact = True
    users_per_block = 1024

    @property
    def notes(self) -> dict[str, Any]:
        parts = {part.name: part.parameters for part in self.recipe.linear}
        return {"weights": self.recipe.weights, "recency": self.recipe.recency, **parts}

    def scores(self, users: np.ndarray) -> np.ndarray:
        user_side, movie_side = self._sides
        scores = user_side[users] @ movie_side
        for name, part in self._weighted.items():
            sums = part.sums(users)
            sums *= self.recipe.weights[name]
            scores += sums
        return scores

    def likeness(self, movies: np.ndarray) -> np.ndarray:
        """Movies that the walk reaches easily, as far as BPR also finds them alike."""
        reach = self.linear["rp3beta"].likeness(movies)
        reach /= np.maximum(reach.max(axis=1, keepdims=True), 1e-300)
        return np.sqrt(reach) * (1 + self.factors["bpr"].likeness(movies)) / 2

    @cached_property
    def citable(self) -> np.ndarray:
        return (self.data.weights > 0) & ~self.data.ratings.disliked

    def contributions(self, users: np.ndarray, movies: np.ndarray) -> np.ndarray:
        def affinity(distinct: np.ndarray) -> np.ndarray:
            weights, parts = self.recipe.weights, self._weighted.items()
            return sum(
                (weights[name] * part.affinity(distinct) for name, part in parts), np.zeros(1)
            )

        history = self._weighted["rp3beta"].history
        return reasons.gather(self.data.ratings, history, affinity, users, movies)

    @property
    def parts(self) -> list[str]:
        return [*self.linear, *self.factors, "profile", "popular"]

    def shares(self, users: np.ndarray, movies: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The first part's is what the others leave, which spares a pass over EASE's matrix."""
        others = np.column_stack([self._share(name, users, movies) for name in self.parts[1:]])
        return np.column_stack([scores - others.sum(axis=1), others])

    def account(self, user: np.ndarray, movie: np.ndarray, score: float) -> list[Entry]:
        """Part by part. In a linear part, the user's dislikes are summed up in one last entry."""
        ratings, entries = self.data.ratings, list[Entry]()
        own = ratings.entries(user[0])
        cited = self.citable[own]
        for name in self.parts:
            if part := self._weighted.get(name):
                amounts = self.recipe.weights[name] * part.contributions(user, movie)
                entries += ranked(name, "contribution", ratings.movie[own][cited], amounts[cited])
                if amounts[~cited].any():
                    entries.append((name, "dislikes", None, amounts[~cited].sum()))
            else:
                entries.append((name, "share", None, self._share(name, user, movie)[0]))
            if name in self.factors:
                likeness = self.factors[name].affinity(movie)[0, ratings.movie[own][cited]]
                entries += ranked(name, "evidence", ratings.movie[own][cited], likeness)
        return entries

    def fold_in(self, newcomers: Dataset) -> "BlendModel":
        data = self.data.adopt(newcomers)
        linear = {name: replace(part, data=data) for name, part in self.linear.items()}
        welcome = without_aversions(data)
        factors = {name: part.fold_in(welcome) for name, part in self.factors.items()}
        return replace(self, data=data, linear=linear, factors=factors)

    def _share(self, name: str, users: np.ndarray, movies: np.ndarray) -> np.ndarray:
        if part := self._weighted.get(name):
            total = reasons.totals(self.data.ratings, part.contributions, users, movies)
        else:
            (left, right), total = self._products[name], np.empty(len(users))
            for at in parallel.spans(len(users), 1 << 14):
                total[at] = np.einsum("ij,ij->i", left[users[at]], right[movies[at]])
        return self.recipe.weights[name] * total

    @cached_property
    def _weighted(self) -> dict[str, LinearModel]:
        emphasis = taste.history(self.data, self.recipe.recency)
        return {name: replace(part, emphasis=emphasis) for name, part in self.linear.items()}

    @cached_property
    def _products(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        return products(self.data, self.factors.values(), self.profile)

    @cached_property
    def _sides(self) -> tuple[np.ndarray, np.ndarray]:
        """All of `_products`, weighted, as one product."""
        weights, parts = self.recipe.weights, self._products.items()
        users = np.hstack([weights[name] * left for name, (left, _) in parts], dtype=np.float32)
        return users, np.vstack([right.T for _, (_, right) in parts], dtype=np.float32)
