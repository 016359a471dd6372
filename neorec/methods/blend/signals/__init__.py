"""Blend's signals, and the columns that they fill for the head."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Self

import numpy as np

from neorec import parallel
from neorec.data.histories import Histories
from neorec.linalg.products import Rows
from neorec.methods.blend.past import Past
from neorec.methods.blend.signals import audiences, content, facts, order, people
from neorec.methods.blend.signals.signal import Signal
from neorec.methods.blend.signals.training import Training
from neorec.storable import Storable

SIGNALS: list[type[Signal]] = [
    audiences.Regression,
    audiences.Walk,
    audiences.Filter,
    audiences.Axes,
    audiences.Cosine,
    audiences.Factorisation,
    audiences.Own,
    order.Forecast,
    order.Transitions,
    order.Precursors,
    order.Paths,
    content.Alike,
    content.Embedding,
    content.Expected,
    people.Friends,
    people.Attributes,
    facts.Fact,
    facts.Trend,
    facts.Habits,  # last, as is the baseline among the parts
]
VALUES_AT_ONCE = 1 << 23


@dataclass(frozen=True, eq=False)
class Signals(Storable, stored_as="signals"):
    """The fitted signals, each with a few adjacent columns."""

    each: list[Signal]
    genres: Rows
    repeats: bool

    @classmethod
    def fitted(cls, training: Training) -> Self:
        each = [signal for kind in SIGNALS for signal in kind.fitted(training)]
        return cls(each, training.genres, training.data.repeats)

    @cached_property
    def parts(self) -> list[str]:
        """The names of the shares of a score. The last is the baseline."""
        return list(dict.fromkeys(signal.part for signal in self.each))

    @cached_property
    def part_of(self) -> np.ndarray:
        """A columns x parts mask."""
        return np.array(
            [[x.part == part for part in self.parts] for x in self.each for _ in x.prior]
        )

    @cached_property
    def citing(self) -> list[int]:
        """The signals whose values split into the movies of a history."""
        return [i for i, signal in enumerate(self.each) if signal.cites]

    @cached_property
    def telling(self) -> np.ndarray:
        return np.array([signal.telling for signal in self.each])

    @cached_property
    def columns(self) -> list[slice]:
        """Those of each signal."""
        ends = accumulate((len(signal.prior) for signal in self.each), initial=0)
        return [slice(*span) for span in pairwise(ends)]

    @cached_property
    def prior(self) -> np.ndarray:
        return np.concatenate([signal.prior for signal in self.each], dtype=np.float32)

    @property
    def names(self) -> list[str]:
        """A name for each column, for a run's notes."""
        return [f"{type(x).__name__}: {x.part}" for x in self.each for _ in x.prior]

    @property
    def users_per_block(self) -> int:
        """So few that their values stay in the processor's cache."""
        n_movies = len(self.genres[0]) - 1
        return max(1, VALUES_AT_ONCE // (len(self.prior) * n_movies))

    def blocks(self, histories: Histories) -> list[np.ndarray]:
        """The positions of these users, block by block."""
        spans = parallel.spans(len(histories), self.users_per_block)
        return [np.arange(span.start, span.stop) for span in spans]

    def past(self, histories: Histories, within_visit: bool) -> Past:
        """It is kept in the histories' memo, if they have one."""
        memo = {} if histories.memo is None else histories.memo
        if within_visit not in memo:  # A circle of references would keep the values alive.
            memo[within_visit] = Past(replace(histories, memo=None), self.genres, within_visit)
        return memo[within_visit]

    def values(
        self, histories: Histories, within_visit: bool
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Block by block, some users and their columns x users x movies, which the next replace."""
        space = np.empty(0, np.float32)
        for users in self.blocks(histories):
            past = self.past(histories[users], within_visit)
            size = len(self.prior) * len(users) * histories.n_movies
            space = space if len(space) else np.empty(size, np.float32)
            values = space[:size].reshape(len(self.prior), len(users), -1)
            for signal, columns in zip(self.each, self.columns, strict=True):
                values[columns] = 0
                signal.fill(past, values[columns])
                past.filled[signal] = values[columns]
            yield users, values
