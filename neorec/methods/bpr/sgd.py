"""The gradient step of Bayesian personalised ranking, on (user, watched, unwatched) triples."""

from typing import NamedTuple

import numba
import numpy as np
from scipy import sparse

from neorec.methods.bpr.simd import WIDTH, load, splat, store, total
from neorec.parallel import kernel

LANES = 8

# These allocate nothing, and counting references to their arrays would cost more than they do.
inlined = numba.njit(forceinline=True, _nrt=False, error_model="numpy", fastmath={"contract"})


class Factors(NamedTuple):
    """The score of movie i for user u is `users[u] @ movies[i] + bias[i]`. Rows are `padded`."""

    users: np.ndarray
    movies: np.ndarray
    bias: np.ndarray


def draws_of(edges: sparse.csr_array) -> np.ndarray:
    """How often each rating is drawn in an epoch: once on average, in proportion to its weight."""
    return (edges.data / edges.data.mean()).astype(np.float32)


@inlined
def advanced(state: np.uint64) -> np.uint64:
    """The next state of a linear congruential generator (Knuth's constants)."""
    return np.uint64(state) * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@inlined
def below(state: np.uint64, bound: int) -> np.int64:
    """A whole number under `bound`, from the state's high bits, which are the random ones."""
    return np.int64((state >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32))


@inlined
def fraction(state: np.uint64) -> float:
    """A number from 0 up to 1."""
    return below(state, 1 << 30) / (1 << 30)


@inlined
def sigmoid_of_minus(margin: np.float32) -> np.float32:
    """1 / (1 + exp(margin)) to within 1e-5, in arithmetic that vectorises as libm's does not."""
    one = np.float32(1)
    x = min(max(margin, np.float32(-16)), np.float32(16)) * np.float32(1 / 32)
    power = one + x * (
        one + x * (one / np.float32(2) + x * (np.float32(1 / 6) + x * np.float32(1 / 24)))
    )
    for _ in range(5):
        power *= power
    return one / (one + power)


@inlined
def margin_of(factors: Factors, user: int, watched: int, unwatched: int) -> np.float32:
    """By how much the user's score of one movie exceeds that of the other."""
    users, movies, bias = factors
    products = splat(0)
    for f in range(0, users.shape[1], WIDTH):
        gap = load(movies, watched, f) - load(movies, unwatched, f)
        products = products + load(users, user, f) * gap
    return total(products) + bias[np.uint32(watched)] - bias[np.uint32(unwatched)]


@inlined
def _update(
    factors: Factors, user: int, watched: int, unwatched: int, step: float, kept: float
) -> None:
    users, movies, bias = factors
    push, keep = splat(step), splat(kept)
    for f in range(0, users.shape[1], WIDTH):
        u, i, j = load(users, user, f), load(movies, watched, f), load(movies, unwatched, f)
        store(users, user, f, keep * u + push * (i - j))
        store(movies, watched, f, keep * i + push * u)
        store(movies, unwatched, f, keep * j - push * u)
    bias[np.uint32(watched)] = kept * bias[np.uint32(watched)] + step
    bias[np.uint32(unwatched)] = kept * bias[np.uint32(unwatched)] - step


@kernel
def descend(factors: Factors, triples: np.ndarray, rate: float, regularization: float) -> None:
    """One step down -ln sigmoid(margin) + regularization / 2 * |parameters|^2 for each triple.

    Eight triples from far apart in the list take their margins together and then their steps,
    so that the processor never waits for one step to finish before it starts the next.
    """
    kept, stride = np.float32(1 - rate * regularization), -(-len(triples) // LANES)
    steps = np.zeros(LANES, np.float32)
    for first in range(stride):
        lanes = (
            LANES
            if first + (LANES - 1) * stride < len(triples)
            else -((first - len(triples)) // stride)
        )
        for lane in range(lanes):
            t = np.uint64(first + lane * stride)
            steps[lane] = margin_of(factors, triples[t, 0], triples[t, 1], triples[t, 2])
        for lane in range(LANES):
            steps[lane] = np.float32(rate) * sigmoid_of_minus(steps[lane])
        for lane in range(lanes):
            t = np.uint64(first + lane * stride)
            _update(factors, triples[t, 0], triples[t, 1], triples[t, 2], steps[lane], kept)
