"""Any model, with popular movies held back."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from neorec.arguments import checked_variety
from neorec.data.dataset import Dataset
from neorec.methods.model import Entry, Model
from neorec.ranking import top_k

DEPTH = 200


def varied(model: Model, variety: float) -> Model:
    checked_variety(variety)
    plain = model.plain if isinstance(model, VariedModel) else model
    return VariedModel(plain.method, plain.data, plain, variety) if variety else plain


@dataclass(frozen=True, eq=False, repr=False)
class VariedModel(Model):
    """score - variety x spread x fame.

    The spread is the gap between a user's first and `DEPTH`th movie, so the trade means the same
    whatever a method's units. Fame is the share of all ratings that went to less popular movies.
    """

    plain: Model
    variety: float

    @property
    def exact(self) -> bool:  # type: ignore[override]
        return self.plain.exact

    @property
    def notes(self) -> dict[str, Any]:
        return self.plain.notes | {"variety": self.variety}

    @property
    def takes_histories(self) -> bool:
        return self.plain.takes_histories

    @property
    def citable(self) -> np.ndarray:
        return self.plain.citable

    def scores(self, users: np.ndarray) -> np.ndarray:
        scores = self.plain.scores(users)
        top = top_k.best(top_k.without_seen(scores.copy(), users, self.data.ratings), DEPTH)
        scores -= np.outer(self.variety * _spread(top), self._fame)
        return scores

    def likeness(self, movies: np.ndarray) -> np.ndarray:
        return self.plain.likeness(movies)

    def contributions(self, users: np.ndarray, movies: np.ndarray) -> np.ndarray:
        return self.plain.contributions(users, movies)

    @property
    def parts(self) -> list[str]:
        return self.plain.parts and [*self.plain.parts, "variety"]

    def shares(self, users: np.ndarray, movies: np.ndarray, scores: np.ndarray) -> np.ndarray:
        distinct, row = np.unique(users, return_inverse=True)
        own = -self.variety * _spread(self.plain.top(distinct, DEPTH))[row] * self._fame[movies]
        return np.column_stack([self.plain.shares(users, movies, scores - own), own])

    def account(self, user: np.ndarray, movie: np.ndarray, score: float) -> list[Entry]:
        plain = float(self.plain.scores(user)[0, movie[0]])
        return [*self.plain.account(user, movie, plain), ("variety", "share", None, score - plain)]

    def knows(self, users: np.ndarray) -> np.ndarray:
        return self.plain.knows(users)

    def blocks(self, rows: np.ndarray) -> list[np.ndarray]:
        return self.plain.blocks(rows)

    def fold_in(self, newcomers: Dataset) -> "VariedModel":
        plain = self.plain.fold_in(newcomers)
        return replace(self, data=plain.data, plain=plain)

    @cached_property
    def _fame(self) -> np.ndarray:
        popularity = self.data.trained_on.popularity
        ascending = np.sort(popularity)
        below = np.append(0, np.cumsum(ascending))[np.searchsorted(ascending, popularity)]
        return below / popularity.sum()


def _spread(top: top_k.Lists) -> np.ndarray:
    values, first, last = np.append(top.value, 0), top.offsets[:-1], top.offsets[1:] - 1
    return np.where(top.counts > 0, values[first] - values[last], 0)
