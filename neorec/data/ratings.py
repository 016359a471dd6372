"""Who rated what, in compressed rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

LIKED = 0.7  # of the scale: 3.5 stars of 5, 7 of 10
DISLIKED = 0.5  # below this share of the scale: 2 stars of 5, 4 of 10


@dataclass(frozen=True, eq=False)
class Ratings:
    """One entry per user and movie, sorted by user and then by movie.

    User u owns entries `offsets[u]:offsets[u + 1]`. `rating` and `timestamp` (seconds since 1970)
    are float64, NaN where one entry lacks the value and None where all do. `scale` is the top of
    the star scale, or None when the ratings are not stars.
    """

    offsets: np.ndarray
    movie: np.ndarray
    rating: np.ndarray | None
    timestamp: np.ndarray | None
    scale: float | None

    @classmethod
    def of(
        cls,
        user: np.ndarray,
        movie: np.ndarray,
        n_users: int,
        rating: np.ndarray | None = None,
        timestamp: np.ndarray | None = None,
    ) -> "Ratings":
        """Gather rows of positions, in any order.

        Of a repeated pair the latest stays, and of equally late ones the highest rating.
        """
        rating, timestamp = _present(rating), _present(timestamp)
        pair = pairs(user, movie)
        order = np.argsort(pair)
        if not np.diff(pair[order]).all():
            breakers = [np.nan_to_num(x, nan=-np.inf) for x in (rating, timestamp) if x is not None]
            order = np.lexsort([*breakers, pair])
            order = order[np.append(np.diff(pair[order]) != 0, True)]
        rating, timestamp = _take(rating, order), _take(timestamp, order)
        offsets = offsets_of(np.bincount(user[order], minlength=n_users))
        return cls(offsets, movie[order].astype(np.int32), rating, timestamp, _star_scale(rating))

    def __len__(self) -> int:
        return len(self.movie)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many movies each user has rated."""
        return np.diff(self.offsets)

    @property
    def user(self) -> np.ndarray:
        """The user of each entry."""
        return np.repeat(np.arange(len(self.counts), dtype=np.int32), self.counts)

    @property
    def stars(self) -> np.ndarray:
        """Each rating as a share of the scale; NaN where there are no stars."""
        if self.rating is None or self.scale is None:
            return np.full(len(self), np.nan)
        return self.rating / self.scale

    @property
    def liked(self) -> np.ndarray:
        """Which entries show that the user liked the movie. One without stars does."""
        return ~(self.stars < LIKED)

    @property
    def disliked(self) -> np.ndarray:
        return self.stars < DISLIKED

    def entries(self, user: int) -> slice:
        """Where one user's ratings lie."""
        return slice(*self.offsets[user : user + 2])

    def where(self, keep: np.ndarray) -> "Ratings":
        """The entries that a mask keeps, for the same users."""
        return Ratings(
            offsets_of(keep)[self.offsets],
            self.movie[keep],
            _take(self.rating, keep),
            _take(self.timestamp, keep),
            self.scale,
        )

    def matrix(self, values: np.ndarray, n_movies: int) -> sparse.csr_array:
        """One value per entry as a users x movies matrix, with the zeros left out."""
        movie, offsets = self.movie, self.offsets
        if not values.all():
            keep = values != 0
            values, movie, offsets = values[keep], movie[keep], offsets_of(keep)[offsets]
        shape = len(self.counts), n_movies
        return sparse.csr_array((values, movie, offsets.astype(np.int32)), shape=shape)


def pairs(user: np.ndarray, movie: np.ndarray) -> np.ndarray:
    """One number for each user and movie, which sorts as they do."""
    return user.astype(np.int64) << 32 | movie


def offsets_of(counts: np.ndarray) -> np.ndarray:
    """Where each run starts, and the last one ends, when runs of these lengths lie end to end."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def _present(values: np.ndarray | None) -> np.ndarray | None:
    if values is None:
        return None
    values = np.asarray(values, np.float64)
    return None if np.isnan(values).all() else values


def _take(values: np.ndarray | None, entries: np.ndarray) -> np.ndarray | None:
    return None if values is None else values[entries]


def _star_scale(rating: np.ndarray | None) -> float | None:
    """The top of the scale if these are stars, which crowd its upper half; counts crowd at 1."""
    if rating is None or np.nanmin(rating) == (highest := np.nanmax(rating)):
        return None
    top = next((top for top in (1.0, 5.0, 10.0, 100.0) if highest <= top), None)
    if top is None or np.mean(rating >= DISLIKED * top) < 0.3:
        return None
    return top
