"""Link analysis of a directed graph: PageRank and HITS."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from neorec import progress
from neorec.linalg.matrices import reciprocal, scaled_rows


def pagerank(weights: sparse.csr_array, damping: float, restart: np.ndarray) -> np.ndarray:
    """The share of time that a surfer spends at each node.

    The surfer follows an edge with probability `damping`; otherwise, and at a dead end, it jumps to
    a node drawn from `restart`. A damping of 1 gives the limit as the jumps die out. That is solved
    for, since on a periodic graph (any graph of ratings) iteration would swing for ever.
    """
    step = scaled_rows(weights, reciprocal(weights.sum(axis=1)))
    time = _visits(damping * step, restart) if damping < 1 else _long_run(step, restart)
    return time / time.sum()


def _long_run(step: sparse.csr_array, restart: np.ndarray) -> np.ndarray:
    """PageRank with a damping of 1, up to scale.

    The walk ends up in a closed class: a strongly connected part that no edge leaves. Each class
    spreads the probability that it absorbs over its nodes, by its stationary distribution.
    """
    count, part = csgraph.connected_components(step, connection="strong")
    edges = step.tocoo()
    is_closed = np.bincount(part[edges.row], minlength=count) > 0
    is_closed[part[edges.row[part[edges.row] != part[edges.col]]]] = False
    recurrent = is_closed[part]
    arrivals = _visits(scaled_rows(step, ~recurrent), restart)
    absorbed = np.bincount(part, arrivals * recurrent)
    if not absorbed.any():
        return arrivals
    # The stationary distribution is proportional to the visits between two returns to any one node.
    busiest_first = np.argsort(-step.sum(axis=0), kind="stable")
    home = np.zeros(len(part))
    home[busiest_first[np.unique(part[busiest_first], return_index=True)[1][is_closed]]] = 1
    excursion = _visits(step @ sparse.diags_array(recurrent * (1 - home)), home)
    return excursion * (absorbed * reciprocal(np.bincount(part, excursion)))[part]


def _visits(step: sparse.csr_array, start: np.ndarray) -> np.ndarray:
    """The expected visits of a walk that is sure to end: x = start + x step."""
    system = (sparse.eye_array(len(start)) - step).T
    visits, unfinished = linalg.gmres(system, start, rtol=1e-11, restart=40, maxiter=15)
    if unfinished:
        # A walk that mixes this slowly is on a thin graph, whose factors stay sparse.
        visits = linalg.spsolve(system.tocsc(), start)
    return np.maximum(visits, 0)


def hits(weights: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The hub score of each row and the authority score of each column, each summing to 1.

    These are the leading singular vectors. Where separate parts of the graph tie for the lead, they
    share it as they would under Kleinberg's iteration from equal authorities.
    """
    weights = weights / weights.max()
    authority = np.ones(weights.shape[1])
    if len(authority) > 1:
        operator = linalg.aslinearoperator(weights)
        try:
            _, vectors = linalg.eigsh(
                operator.T @ operator, 1, v0=authority, tol=1e-13, maxiter=300
            )
        except linalg.ArpackNoConvergence:
            progress.log.warning("HITS does not settle on so long and thin a graph.")
            return np.full(weights.shape[0], np.nan), np.full(len(authority), np.nan)
        leading = vectors[:, 0]
        both_sides = sparse.block_array([[None, weights.T], [weights, None]])
        part = csgraph.connected_components(both_sides, directed=False)[1][: len(authority)]
        square = np.bincount(part, leading**2)
        share = np.bincount(part, leading) / np.where(square > 1e-18, square, np.inf)
        authority = np.abs(leading * share[part])
    hub = weights @ authority
    authority = weights.T @ hub  # one more step makes a node with no incoming edge exactly 0
    return hub / hub.sum(), authority / authority.sum()
