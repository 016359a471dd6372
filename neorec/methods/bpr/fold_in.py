"""The factors of new users, given those of the movies."""

import numpy as np
from scipy import sparse

from neorec import parallel
from neorec.methods.bpr.sgd import Factors, advanced, below, fraction, margin_of, sigmoid_of_minus
from neorec.methods.bpr.simd import WIDTH, load, splat, store
from neorec.parallel import kernel

# A user's loss is a mean over triples, so a long history takes no more steps than a short one.
STEPS = 2000
RATE = 0.1


def fit_users(
    factors: Factors, edges: sparse.csr_array, regularization: float, pull: float, seed: int
) -> None:
    """Take BPR's steps for the users alone, with a `pull` back to where each row started.

    Every user gets the same random numbers, so none depends on who else is here.
    """

    def fit(users: np.ndarray) -> None:
        for user in users:
            entries = slice(edges.indptr[user], edges.indptr[user + 1])
            history = edges.indices[entries], edges.data[entries]
            fit_user(factors, user, *history, regularization, pull, seed)

    active = np.flatnonzero(np.diff(edges.indptr))
    parallel.run(fit, [active[span] for span in parallel.spans(len(active), 128)])


def fit_user(
    factors: Factors,
    user: int,
    watched: np.ndarray,
    weights: np.ndarray,
    regularization: float,
    pull: float,
    seed: int,
) -> None:
    """The same for one user, who has watched something."""
    pairs = _pairs(watched, weights, len(factors.movies), seed)
    _descend(factors, user, pairs, regularization, pull / len(watched))


@kernel
def _pairs(watched: np.ndarray, weight: np.ndarray, movies: int, seed: int) -> np.ndarray:
    """(watched, unwatched) pairs in random order, each watched movie as often as its weight."""
    pairs, found = np.empty((STEPS, 2), np.int32), 0
    seen = np.zeros(movies, np.bool_)
    seen[watched] = True
    state, spacing = advanced(np.uint64(seed)), weight.sum() / STEPS
    entry, due = 0, weight[0] - fraction(state) * spacing
    for _ in range(STEPS):
        while due < 0 and entry + 1 < len(watched):
            entry += 1
            due += weight[entry]
        due -= spacing
        state = advanced(state)
        other = below(state, movies)
        if not seen[other]:
            state = advanced(state)
            place = below(state, found + 1)
            pairs[found, 0], pairs[found, 1] = pairs[place, 0], pairs[place, 1]
            pairs[place, 0], pairs[place, 1] = watched[entry], other
            found += 1
    return pairs[:found]


@kernel
def _descend(
    factors: Factors, user: int, pairs: np.ndarray, regularization: float, pull: float
) -> None:
    users, movies, _ = factors
    start = users[user : user + 1].copy()
    for t in range(len(pairs)):
        watched, unwatched = pairs[t, 0], pairs[t, 1]
        rate = RATE * (1 - t / len(pairs))
        push = splat(rate * sigmoid_of_minus(margin_of(factors, user, watched, unwatched)))
        # Dividing, where the plain step subtracts, is stable however strong the two pulls are.
        back, keep = splat(rate * pull), splat(1 / (1 + rate * (regularization + pull)))
        for f in range(0, users.shape[1], WIDTH):
            gap = load(movies, watched, f) - load(movies, unwatched, f)
            moved = load(users, user, f) + back * load(start, 0, f) + push * gap
            store(users, user, f, keep * moved)
