"""The default: EASE, a three-step random walk, BPR and popularity, in a weighted sum.

EASE and the walk read a history weighted by taste and freshness, and BPR learns only from ratings
that speak for a movie. `blend_search` learns the parameters and the weights.

Memory: that of its parts. EASE is left out where it does not fit.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from neorec import methods, progress
from neorec.engine import dense, reasons, taste
from neorec.engine.dataset import Dataset
from neorec.methods.blend_search import Recipe, learn
from neorec.methods.bpr import Bpr
from neorec.methods.factors import FactorModel
from neorec.methods.linear import LinearModel
from neorec.methods.method import Method, parameter
from neorec.methods.model import Entry, Model, ranked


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
    factors: int = parameter(128, "Length of BPR's vectors.", least=1, most=2048, search=(32, 256))
    seed: int = parameter(0, "Seed of the validation split and of BPR.", most=2**63 - 1)

    def fit(self, data: Dataset) -> "BlendModel":
        with_ease = dense.has_room(min(data.edges.shape), np.float32)
        if not with_ease:
            progress.log.info("blend goes without EASE, whose matrix does not fit in memory.")
        bpr = Bpr(factors=self.factors, seed=self.seed)
        with progress.task("Tuning blend on a validation split"):
            recipe = learn(data, bpr, with_ease, self.future, self.seed)
        linear: dict[str, Any] = {part.name: methods.fit(part, data) for part in recipe.linear}
        factors: Any = methods.fit(bpr, taste.approved(data))
        return BlendModel(self, data, recipe, linear, factors)


@dataclass(frozen=True, eq=False, repr=False)
class BlendModel(Model):
    """The linear parts split exactly into a user's movies. BPR and popularity add one share each."""

    recipe: Recipe
    linear: dict[str, LinearModel]
    factors: FactorModel

    exact = True
    users_per_block = 1024

    @property
    def notes(self) -> dict[str, Any]:
        parts = {part.name: part.parameters for part in self.recipe.linear}
        return {"weights": self.recipe.weights, "recency": self.recipe.recency, **parts}

    def scores(self, users: np.ndarray) -> np.ndarray:
        scores = self.factors.scores(users)
        scores *= np.float32(self.recipe.weights["bpr"])
        scores += self._popularity
        for name, part in self._weighted.items():
            sums = part.sums(users)
            sums *= self.recipe.weights[name]
            scores += sums
        return scores

    def likeness(self, movies: np.ndarray) -> np.ndarray:
        """Movies that the walk reaches easily, as far as BPR also finds them alike."""
        reach = self.linear["rp3beta"].likeness(movies)
        reach /= np.maximum(reach.max(axis=1, keepdims=True), 1e-300)
        return np.sqrt(reach) * (1 + self.factors.likeness(movies)) / 2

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

    def shares(self, users: np.ndarray, movies: np.ndarray) -> dict[str, np.ndarray]:
        sums = {
            name: reasons.totals(self.data.ratings, part.contributions, users, movies)
            for name, part in self._weighted.items()
        }
        sums["bpr"] = (
            np.einsum(
                "ij,ij->i", self.factors.user_factors[users], self.factors.movie_factors[movies]
            )
            + self.factors.bias[movies]
        )
        shares = {name: self.recipe.weights[name] * total for name, total in sums.items()}
        return shares | {"popular": self._popularity[movies].astype(np.float64)}

    def account(self, user: np.ndarray, movie: np.ndarray, score: float) -> list[Entry]:
        """Part by part. In a linear part, the user's dislikes are summed up in one last entry."""
        ratings, entries = self.data.ratings, list[Entry]()
        own = slice(*ratings.offsets[user[0] : user[0] + 2])
        cited = self.citable[own]
        for name, share in self.shares(user, movie).items():
            if name in self._weighted:
                amounts = self.recipe.weights[name] * self._weighted[name].contributions(
                    user, movie
                )
                entries += ranked(name, "contribution", ratings.movie[own][cited], amounts[cited])
                if amounts[~cited].any():
                    entries.append((name, "dislikes", None, amounts[~cited].sum()))
            else:
                entries.append((name, "share", None, share[0]))
            if name == "bpr":
                likeness = self.factors.affinity(movie)[0, ratings.movie[own][cited]]
                entries += ranked(name, "evidence", ratings.movie[own][cited], likeness)
        return entries

    def fold_in(self, newcomers: Dataset) -> "BlendModel":
        data = self.data.adopt(newcomers)
        linear = {name: replace(part, data=data) for name, part in self.linear.items()}
        factors = self.factors.fold_in(data.where(taste.taste(data) > 0))
        return replace(self, data=data, linear=linear, factors=factors)

    @cached_property
    def _weighted(self) -> dict[str, LinearModel]:
        emphasis = taste.history(self.data, self.recipe.recency)
        return {name: replace(part, emphasis=emphasis) for name, part in self.linear.items()}

    @cached_property
    def _popularity(self) -> np.ndarray:
        fame = taste.fame(self.data.trained_on)
        return (self.recipe.weights["popular"] * fame).astype(np.float32)
