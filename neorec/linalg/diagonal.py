"""An estimate of L+'s diagonal, for graphs too large for the dense solver."""

from collections.abc import Callable

import numpy as np

from neorec import progress
from neorec.linalg.laplacian import Laplacian
from neorec.linalg.matrices import reciprocal, selection

PROBES = 256
PROBES_AT_ONCE = 64
SOLVED = 640  # the best-connected nodes, which head commute-time lists, get their true value
CHECKED = 128


def estimate(
    laplacian: Laplacian, times: Callable, quadratic: Callable
) -> tuple[np.ndarray, dict[str, float]]:
    """Hutchinson's estimate, and its relative error on a sample of nodes that are solved for.

    `times` and `quadratic` give `v @ L+` and `v @ L+ @ v` for each row v of a matrix.
    """
    rng = np.random.default_rng(0)
    by_degree = np.argsort(-laplacian.degree, kind="stable")[: np.count_nonzero(laplacian.degree)]
    # Probes are noisiest in small components, where the centring ties all nodes together.
    small = laplacian.size[by_degree] <= 16
    solved = np.union1d(by_degree[:SOLVED], by_degree[small][: 16 * SOLVED])
    checked = rng.permutation(np.setdiff1d(by_degree, solved))[:CHECKED]
    with progress.task("Estimating the diagonal of L+"):
        batches = [_probe(laplacian, times, rng) for _ in range(PROBES // PROBES_AT_ONCE)]
        nodes = np.concatenate([checked, solved])
        truth = quadratic(selection(nodes, len(laplacian)))
    diagonal = np.mean(batches, axis=0)
    error = np.abs(diagonal[checked] / truth[: len(checked)] - 1) if len(checked) else np.zeros(1)
    diagonal[nodes] = truth
    return diagonal, {"diagonalErrorMean": error.mean(), "diagonalErrorMax": error.max()}


def _probe(laplacian: Laplacian, times: Callable, rng: np.random.Generator) -> np.ndarray:
    """The mean of z * (M z) over random signs z is the diagonal of M.

    Take M = D^1/2 L+ D^1/2 - D^-1/2 A D^-1/2. The second term has a zero diagonal, and removes the
    largest entries off it, which are the noise.
    """
    root = np.sqrt(laplacian.degree)
    signs = rng.choice([-1.0, 1.0], (PROBES_AT_ONCE, len(laplacian)))
    image = times(signs * root) * root
    image -= (signs * reciprocal(root)) @ laplacian.adjacency * reciprocal(root)
    return (signs * image).mean(axis=0) * reciprocal(laplacian.degree)
