"""The methods that are a formula in L+ (Fouss, Pirotte, Renders and Saerens)."""

from dataclasses import dataclass

import numpy as np

from neorec.linalg.matrices import reciprocal
from neorec.methods.walks.walk_model import Terms, Walk


@dataclass(frozen=True)
class LPlus(Walk):
    """How much nearer the user and the movie lie in the graph than two nodes usually do.

    The score is the entry L+[user, movie] of the Laplacian's pseudoinverse.
    """

    name = "lplus"

    def terms(self, side: str, diagonal: np.ndarray, volume: np.ndarray) -> Terms:
        return 1, 0


@dataclass(frozen=True)
class CosLPlus(Walk):
    """Like lplus, but by direction alone, whatever the distance from the graph's centre.

    The score is the cosine between user and movie in the commute-time embedding.
    """

    name = "cos-lplus"
    reads_diagonal = ("user", "movie")

    def terms(self, side: str, diagonal: np.ndarray, volume: np.ndarray) -> Terms:
        return np.sqrt(reciprocal(np.maximum(diagonal, 0))), 0


class PassageTime(Walk):
    """Minus a sum of first-passage times H(i -> k) = volume * (Z[k, k] - Z[i, k]).

    `reads_diagonal` names the ends that the walk goes to. By H's one-step recurrence, a watched
    movie contributes the steps saved by setting out from it rather than from a random place.
    """

    by_degree = True

    def terms(self, side: str, diagonal: np.ndarray, volume: np.ndarray) -> Terms:
        return (len(self.reads_diagonal) * volume if side == "movie" else 1), -volume * diagonal


@dataclass(frozen=True)
class Commute(PassageTime):
    """How soon a random walk gets from the user to the movie and back. It favours popular ones.

    The score is minus the mean number of steps from the user to the movie and back.
    """

    name = "commute"
    reads_diagonal = ("user", "movie")


@dataclass(frozen=True)
class OneWay(PassageTime):
    """How soon a random walk gets from the user to the movie.

    The score is minus the mean number of steps from the user to the movie.
    """

    name = "one-way"
    reads_diagonal = ("movie",)


@dataclass(frozen=True)
class Return(PassageTime):
    """How soon a random walk gets from the movie to the user.

    The score is minus the mean number of steps from the movie to the user.
    """

    name = "return"
    reads_diagonal = ("user",)
