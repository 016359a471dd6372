"""The factors of new users, given those of the movies."""

import numpy as np
from scipy import sparse

from neorec.engine import parallel
from neorec.engine.parallel import kernel
from neorec.engine.sgd import Factors, advanced, below, descend_user, fraction

# A user's loss is a mean over triples, so a long history takes no more steps than a short one.
STEPS = 2000
RATE = 0.1


def fit_users(factors: Factors, edges: sparse.csr_array, regularization: float, seed: int) -> None:
    """Move each user's row to the minimum of that user's own loss."""

    def fit(users: slice) -> None:
        for user in range(users.start, users.stop):
            entries = slice(edges.indptr[user], edges.indptr[user + 1])
            triples = _triples(
                user, edges.indices[entries], edges.data[entries], edges.shape[1], seed
            )
            descend_user(factors, triples, RATE, regularization)

    parallel.run(fit, parallel.spans(edges.shape[0], 128))


@kernel
def _triples(
    user: int, watched: np.ndarray, weight: np.ndarray, movies: int, seed: int
) -> np.ndarray:
    triples, found = np.empty((STEPS, 3), np.int32), 0
    if not len(watched):
        return triples[:0]
    seen = np.zeros(movies, np.bool_)
    seen[watched] = True
    state = advanced(np.uint64(seed))
    spacing = weight.sum() / STEPS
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
            for c in range(3):
                triples[found, c] = triples[place, c]
            triples[place, 0], triples[place, 1], triples[place, 2] = user, watched[entry], other
            found += 1
    return triples[:found]
