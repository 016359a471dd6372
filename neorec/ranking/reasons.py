"""Which of a user's movies stand behind a score.

Amounts travel flat: for each (user, movie) pair in turn, one amount per rating of that user.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from neorec import parallel
from neorec.data.events import Events
from neorec.data.histories import Histories
from neorec.parallel import kernel
from neorec.ranking.top_k import Lists, select

REASONS = 3
LIKED = "you liked"
WEAK = 0.3  # a reason with less than this share of the best one's weight is left out
MOVIES_PER_CHUNK = 64
AMOUNTS_PER_CHUNK = 1 << 22

Amounts = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Entry(NamedTuple):
    """One row of an explanation. `part` is None in a model that has no parts.

    `words` give the evidence, up to the place where the title of `movie` goes.
    """

    part: str | None
    kind: str
    movie: int | None
    amount: float
    words: str = ""

    def sentence(self, titles: np.ndarray) -> str:
        """The evidence in words, such as "people turn to this after Alien"."""
        return self.words if self.movie is None else f"{self.words} {titles[self.movie]}"


class Explained(NamedTuple):
    """For each entry of some lists: its reasons, its share from each of the model's `parts` if
    there are any, and if asked for, the one piece of evidence to tell first."""

    reasons: Lists
    shares: np.ndarray | None
    leads: list[Entry] | None


class Explainer(Protocol):
    """How the scores of some histories come about."""

    def of_lists(self, lists: Lists, worded: bool = False) -> Explained:
        """For a list of movies and scores per history. Only if `worded` are there `leads`."""

    def account(self, user: np.ndarray, movie: np.ndarray, score: float) -> list[Entry]:
        """The entries behind one pair's score."""


@dataclass(frozen=True, eq=False)
class Explanations:
    """How the scores of some histories split over their ratings.

    `amounts(users, movies)` gives the amounts of those pairs, and `citable` masks the ratings that
    count, of which only liked ones are reasons. Unless `exact`, the amounts are evidence and no
    part of the score.
    """

    ratings: Events
    citable: np.ndarray
    amounts: Amounts
    exact: bool
    via_friends: Amounts | None = field(default=None, kw_only=True)  # one amount per pair

    @classmethod
    def of_product(
        cls,
        histories: Histories,
        affinity: Callable[[np.ndarray], np.ndarray],
        emphasis: np.ndarray | None = None,
    ) -> "Explanations":
        """Rating j's amount for movie m is emphasis[j] * affinity(m)[j's movie].

        With no `emphasis`, the affinities alone are the evidence.
        """
        citable = histories.weights > 0
        weight = citable.astype(np.float64) if emphasis is None else emphasis
        amounts = partial(gather, histories.ratings, weight, affinity)
        return cls(histories.ratings, citable, amounts, exact=emphasis is not None)

    def of_lists(self, lists: Lists, worded: bool = False) -> Explained:
        users, movies = lists.owner, lists.movie
        found = np.zeros(len(users), np.int64)
        because, value = np.empty((len(users), REASONS), np.int32), np.empty((len(users), REASONS))
        rated, liked = self.ratings, (self.citable & self.ratings.liked).astype(np.float32)

        def explain(pairs: np.ndarray) -> None:
            own = users[pairs]
            spans = rated.offsets[own], rated.counts[own]
            amounts = self.amounts(own, movies[pairs])
            found[pairs], because[pairs], value[pairs] = _reasons(
                *spans, rated.movie, liked, amounts
            )

        parallel.run(explain, _by_movie(rated, users, movies))
        reasons = Lists.from_rows(found, because, value)
        if not worded:
            return Explained(reasons, None, None)
        kind = "contribution" if self.exact else "evidence"
        leads = [
            Entry(None, kind, int(cited), float(amount), LIKED)
            if count
            else Entry(None, kind, None, 0)
            for count, cited, amount in zip(found, because[:, 0], value[:, 0], strict=True)
        ]
        return Explained(reasons, None, leads)

    def account(self, user: np.ndarray, movie: np.ndarray, score: float) -> list[Entry]:
        """The entries behind one pair's score: the largest first, then what no movie explains."""
        own = self.ratings.entries(user[0])
        cited = self.citable[own]
        amounts, movies = self.amounts(user, movie)[cited], self.ratings.movie[own][cited]
        if not self.exact:
            return _ranked("evidence", movies, amounts)
        entries = _ranked("contribution", movies, amounts)
        if self.via_friends and (share := float(self.via_friends(user, movie)[0])):
            entries.append(Entry("friends", "share", None, share, "by way of your friends"))
        rest = score - sum(entry.amount for entry in entries)
        return [*entries, Entry(None, "constant", None, rest, "whatever your history")]


def convincing(
    offsets: np.ndarray, movie: np.ndarray, amounts: np.ndarray, credit: np.ndarray
) -> Lists:
    """Each pair's reasons, from the movies between its `offsets`: the largest amounts x credit."""
    spans = offsets[:-1], np.diff(offsets)
    return Lists.from_rows(*_reasons(*spans, movie, credit.astype(np.float32), amounts))


def _ranked(kind: str, movies: np.ndarray, amounts: np.ndarray) -> list[Entry]:
    """An entry per movie, the largest amount first."""
    order = np.argsort(-amounts, kind="stable")
    return [Entry(None, kind, movies[i], float(amounts[i]), "your history has") for i in order]


def gather(
    ratings: Events,
    history: np.ndarray,
    affinity: Callable[[np.ndarray], np.ndarray],
    users: np.ndarray,
    movies: np.ndarray,
) -> np.ndarray:
    """The amounts history[u, j] * affinity(m)[j] of each pair (u, m)."""
    distinct, row = np.unique(movies, return_inverse=True)
    rows = np.ascontiguousarray(affinity(distinct))
    amounts = np.empty(ratings.counts[users].sum())
    _gather(ratings.offsets, ratings.movie, history, rows, row, users.astype(np.int64), amounts)
    return amounts


def _by_movie(ratings: Events, users: np.ndarray, movies: np.ndarray) -> list[np.ndarray]:
    """The pairs in chunks of few movies, because a movie's affinities are the costly part."""
    if not len(users):
        return []
    order = np.argsort(movies, kind="stable")
    by_movies = np.cumsum(np.diff(movies[order], prepend=movies[order[0]]) != 0)
    by_amounts = np.cumsum(ratings.counts[users[order]])
    chunk = by_movies // MOVIES_PER_CHUNK + by_amounts // AMOUNTS_PER_CHUNK
    return np.split(order, np.flatnonzero(np.diff(chunk)) + 1)


@kernel
def _gather(
    offsets: np.ndarray,
    movie: np.ndarray,
    history: np.ndarray,
    rows: np.ndarray,
    row: np.ndarray,
    users: np.ndarray,
    amounts: np.ndarray,
) -> None:
    start = 0
    for pair, user in enumerate(users):
        own = slice(offsets[user], offsets[user + 1])
        rated, weight, affinity, out = movie[own], history[own], rows[row[pair]], amounts[start:]
        for i in range(len(rated)):
            out[i] = weight[i] * affinity[np.uint32(rated[i])]
        start += len(rated)


@kernel
def _reasons(
    first: np.ndarray,
    counts: np.ndarray,
    movie: np.ndarray,
    credit: np.ndarray,
    amounts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pair i has `counts[i]` movies and credits from `first[i]`, and as many amounts in its turn.

    Adjacent entries of one movie count as one. Returns the arguments of `Lists.from_rows`.
    """
    found = np.zeros(len(first), np.int64)
    because, value = np.empty((len(first), REASONS), np.int32), np.empty((len(first), REASONS))
    start = 0
    for pair in range(len(first)):
        own, rows = amounts[start : start + counts[pair]], slice(first[pair], None)
        movies, credits, weight = movie[rows], credit[rows], np.empty(len(own))
        start += len(own)
        for i in range(len(own)):
            if i and movies[i] == movies[i - 1] and credits[i] > 0 and credits[i - 1] > 0:
                own[i], weight[i - 1] = own[i] + own[i - 1], -np.inf
            weight[i] = own[i] * credits[i] if credits[i] > 0 else -np.inf
        chosen, best = because[pair], value[pair]
        count = select(weight, chosen, best)
        while count > 1 and best[count - 1] <= max(WEAK * best[0], 0):
            count -= 1
        for i in range(count):
            best[i], chosen[i] = own[chosen[i]], movies[chosen[i]]
        found[pair] = count
    return found, because, value
