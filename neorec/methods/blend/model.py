"""A fitted blend: its signals, and a head for stored lists and one for visits."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from neorec.data.histories import Histories
from neorec.methods.blend.explanations import BlendExplanations
from neorec.methods.blend.head import Head
from neorec.methods.blend.likeness import Likeness
from neorec.methods.blend.signals import Signals
from neorec.methods.model import Model
from neorec.ranking import top_k


@dataclass(frozen=True, eq=False)
class BlendModel(Model, stored_as="blend"):
    """A score is the logarithm of how many times likelier a movie is than one taken at random."""

    signals: Signals
    head: Head
    visit_head: Head
    similarity: Likeness
    validation: list[dict[str, Any]]  # a note on each head

    exact = remembers_attributes = keeps_memo = True

    @property
    def notes(self) -> dict[str, Any]:
        stored_lists, *visits = self.validation
        return {"validation": stored_lists} | ({"visitValidation": visits[0]} if visits else {})

    @property
    def parts(self) -> list[str]:
        return self.signals.parts

    @property
    def users_per_block(self) -> int:
        return self.signals.users_per_block

    @cached_property
    def within_visit(self) -> "BlendModel":
        return replace(self, head=self.visit_head)

    def scores(self, histories: Histories) -> np.ndarray:
        scores = np.empty((len(histories), histories.n_movies), np.float32)
        for users, values in self.signals.values(histories, self.head.within_visit):
            scores[users[0] : users[-1] + 1] = self.head.scores(values)
        rivals = scores.copy()
        if not self.signals.repeats:
            top_k.hide(rivals, histories.ratings)
        best = rivals.max(axis=1, keepdims=True, initial=-1e3)
        mean = np.exp(np.maximum(rivals - best, -60, out=rivals), out=rivals).mean(axis=1)
        scores -= best + np.log(mean)[:, None] if scores.size else 0
        return scores

    def knows(self, histories: Histories) -> np.ndarray:
        known = histories.events.counts > 0
        if not histories.weights.all():
            known = np.diff(histories.walked.edges.indptr) > 0
        if known.all():
            return known
        for signal in self.signals.each:
            known |= signal.knows(histories)
        return known

    def explanations(self, histories: Histories) -> BlendExplanations:
        return BlendExplanations(self.signals, self.head, histories)

    def likeness(self, movies: np.ndarray) -> np.ndarray:
        return self.similarity.rows(movies)
