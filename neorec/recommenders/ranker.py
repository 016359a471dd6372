"""From a model's scores to explained lists, in the same way for every method."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from neorec import parallel
from neorec.data.dataset import Dataset
from neorec.data.events import offsets_of
from neorec.data.histories import Histories
from neorec.linalg.similarity import sparse_times, unit_columns
from neorec.methods.model import Model
from neorec.ranking import top_k, variety
from neorec.ranking.reasons import Entry, Explainer, Explanations
from neorec.ranking.top_k import Lists


class Offers(NamedTuple):
    """A list per user, and the fields of `Explained` for its entries."""

    lists: Lists
    reasons: Lists
    shares: np.ndarray | None
    leads: list[Entry] | None

    @classmethod
    def joined(cls, parts: list["Offers"]) -> "Offers":
        lists, reasons, shares, leads = zip(*parts, strict=True)
        return cls(
            Lists.joined(lists),
            Lists.joined(reasons),
            None if shares[0] is None else np.vstack(shares),
            None if leads[0] is None else [lead for some in leads for lead in some],
        )


@dataclass(frozen=True, eq=False)
class Statistics:
    """What ranking derives from a training set, each on first use."""

    training: Dataset

    @cached_property
    def audiences(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        return unit_columns(self.training.edges)

    @cached_property
    def popularity_share(self) -> np.ndarray:
        return variety.popularity_share(self.training.popularity)


@dataclass(frozen=True, eq=False, repr=False)
class Ranker:
    """A model beside the data that it learned from. Users come as histories, movies as positions.

    `allowed` is a mask of the movies that a list may hold, or None for all.
    """

    model: Model
    training: Dataset
    variety: float = field(default=0.0, kw_only=True)

    @property
    def parts(self) -> list[str]:
        """The names of the columns of `Offers.shares`."""
        parts = self.model.parts
        return [*parts, "variety"] if parts and self.variety else parts

    @cached_property
    def statistics(self) -> Statistics:
        return Statistics(self.training)

    def ranker(self, within_visit: bool, variety: float) -> "Ranker":
        """For one request: the same arrays and statistics, with the choice of head and variety."""
        model = self.model.within_visit if within_visit else self.model
        other = Ranker(model, self.training, variety=variety)
        vars(other)["statistics"] = self.statistics
        return other

    def blocks(self, count: int) -> list[np.ndarray]:
        """The positions of `count` users or movies, in blocks that can be scored at once."""
        return top_k.blocks(count, len(self.training.movies), self.model.users_per_block)

    def scores(self, histories: Histories, allowed: np.ndarray | None = None) -> np.ndarray:
        """A users x movies array, with minus infinity for what the user is not to be offered."""
        if allowed is not None and allowed.all():
            allowed = None
        if allowed is None:
            scores = self.model.scores(histories)
        else:
            scores = self.model.scores_among(histories, allowed)
        if not self.training.repeats:
            top_k.hide(scores, histories.ratings)
        if self.variety:  # The spread is that of the unfiltered list.
            is_whole = allowed is None
            top = top_k.best(scores, variety.DEPTH) if is_whole else self._plain_top(histories)
            scores -= np.outer(self.variety * variety.spread(top), self.statistics.popularity_share)
        return scores

    def top(self, histories: Histories, k: int, allowed: np.ndarray | None = None) -> Lists:
        """Each user's k best movies."""

        def rank(users: np.ndarray) -> Lists:
            return top_k.best(self.scores(histories[users], allowed), k)

        if len(histories) == 1:
            return top_k.best(self.scores(histories, allowed), k)
        return Lists.joined(list(parallel.each(rank, self.blocks(len(histories)))))

    def offers(
        self,
        histories: Histories,
        k: int,
        allowed: np.ndarray | None = None,
        worded: bool = False,
        offset: int = 0,
    ) -> Offers:
        """`top` after the first `offset`, explained. A user about whom the model has nothing to go
        on gets no list. If `worded`, each entry has a lead that says why it is there."""
        if not self.model.keeps_memo or len(histories) < 2:
            return self._offers(histories, k, allowed, worded, offset)

        def of_block(users: np.ndarray) -> Offers:
            return self._offers(histories[users], k, allowed, worded, offset)

        return Offers.joined(list(parallel.each(of_block, self.blocks(len(histories)))))

    def account(self, history: Histories, movie: int) -> tuple[float, list[Entry]]:
        """One user's score of any movie, and the entries behind it: none if it is out of reach."""
        history, candidate = self._with_memo(history), np.arange(history.n_movies) == movie
        score = float(self.model.scores_among(history, candidate)[0, movie])
        if not np.isfinite(score):
            return score, []
        pair = np.array([0]), np.array([movie])
        entries = self._explanations(history).account(*pair, score)
        penalty = float(self._penalty(history, *pair)[0])
        held_back = [Entry("variety", "share", None, -penalty)] if self.variety else []
        return score - penalty, entries + held_back

    def neighbours(self, movies: np.ndarray, k: int, allowed: np.ndarray | None = None) -> Lists:
        """The k movies most like each given one."""

        def rank(rows: np.ndarray) -> Lists:
            likeness = self.model.likeness(block := movies[rows])
            likeness = self._audience_cosines(block) if likeness is None else likeness
            likeness[np.arange(len(block)), block] = 0
            if allowed is not None:
                likeness[:, ~allowed] = 0
            return top_k.best(top_k.unreachable_at_zero(likeness), k)

        return Lists.joined(list(parallel.each(rank, self.blocks(len(movies)))))

    def _offers(
        self, histories: Histories, k: int, allowed: np.ndarray | None, worded: bool, offset: int
    ) -> Offers:
        histories = self._with_memo(histories)
        known = self.model.knows(histories)
        best = self.top(histories[np.flatnonzero(known)], offset + k, allowed).after(offset)
        lists = Lists(best.offsets[offsets_of(known)], best.movie, best.value)
        explainer = self._explanations(histories)
        if not (self.variety and self.parts):
            return Offers(lists, *explainer.of_lists(lists, worded))
        penalty = self._penalty(histories, lists.owner, lists.movie)
        found = explainer.of_lists(replace(lists, value=lists.value + penalty), worded)
        assert found.shares is not None
        return Offers(lists, found.reasons, np.column_stack([found.shares, -penalty]), found.leads)

    def _with_memo(self, histories: Histories) -> Histories:
        return replace(histories, memo={}) if self.model.keeps_memo else histories

    def _explanations(self, histories: Histories) -> Explainer:
        own = self.model.explanations(histories)
        return own or Explanations.of_product(histories, self._audience_cosines)

    def _penalty(self, histories: Histories, users: np.ndarray, movies: np.ndarray) -> np.ndarray:
        """What variety takes off the score of each (user, movie) pair."""
        if not self.variety:
            return np.zeros(len(users))
        spread = variety.spread(self._plain_top(histories))
        return self.variety * spread[users] * self.statistics.popularity_share[movies]

    def _plain_top(self, histories: Histories) -> Lists:
        return replace(self, variety=0).top(histories, variety.DEPTH)

    def _audience_cosines(self, movies: np.ndarray) -> np.ndarray:
        by_movie, by_user = self.statistics.audiences
        return sparse_times(by_movie[movies], by_user)
