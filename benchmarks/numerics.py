"""The races that need no server."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

import neorec
from benchmarks.baselines import TOP, by_cholesky, dense_laplacian, lapack_inverse, top_unseen
from benchmarks.peers import CornacBpr, ImplicitBpr
from benchmarks.race import Race
from neorec.data.dataset import Dataset
from neorec.evaluation import folds_of, measure
from neorec.recommenders.fitted import FittedModel


def lapack_floor(side: int) -> np.ndarray:
    """Factor and invert one matrix of this side, and do nothing else."""
    matrix = np.full((side, side), -1 / side, order="F")
    np.fill_diagonal(matrix, 2)
    return lapack_inverse(matrix)


def exact_lplus(step: str, data: Dataset, peer: str, invert: Callable) -> Race:
    users, movies = len(data.users), len(data.movies)

    def ours() -> np.ndarray:
        return neorec.fit("lplus", data).top(data.histories, TOP).value

    def theirs() -> np.ndarray:
        inverse = invert(dense_laplacian(replace(data).biadjacency))
        return top_unseen(inverse[movies : movies + users, :movies], data.edges)[1].ravel()

    check = partial(np.testing.assert_allclose, rtol=1e-6)
    floor = partial(lapack_floor, min(data.biadjacency.shape))
    return Race(step, ours, {peer: theirs}, check, floor, reset=_let_blas_sleep)


def lplus(data: Dataset) -> Race:
    return exact_lplus("Exact L+ top 20", data, "SciPy's Cholesky inverse", by_cholesky)


def lplus_small(data: Dataset) -> Race:
    pinv = partial(np.linalg.pinv, hermitian=True, rtol=1e-11)
    return exact_lplus("The same on ml-100k", data, "`pinv(hermitian=True)`", pinv)


def bpr(data: Dataset) -> Race:
    fold = next(folds_of(data, "random", 0))

    def check(ours: FittedModel, theirs: FittedModel) -> str:
        own, other = (measure(model, fold.held_out).means["ndcg@10"] for model in (ours, theirs))
        assert own >= other, (own, other)
        return f"nDCG@10 {other:.3f} against our {own:.3f}"

    peers = {"implicit": ImplicitBpr(), "Cornac": CornacBpr()}
    return Race(
        "BPR, 64 factors, 100 epochs",
        lambda: neorec.fit("bpr", fold.train, factors=64, epochs=100),
        {name: partial(neorec.fit, peer, fold.train) for name, peer in peers.items()},
        check,
    )


def top_from_factors(data: Dataset) -> Race:
    model, users = neorec.fit("bpr", data), np.arange(len(data.users))
    peer, seen = _as_implicit(model), sparse.csr_matrix(data.edges, dtype=np.float32)
    recommend = _one_blas_thread(lambda: peer.recommend(users, seen, N=TOP)[1].ravel())
    return Race(
        "Top 20 from factors",
        lambda: model.top(data.histories, TOP).value,
        {"implicit's `recommend`": recommend},
        partial(np.testing.assert_allclose, atol=1e-4),
        reset=_let_blas_sleep,
        repeat=3,
    )


def metrics(data: Dataset) -> Race:
    from implicit.evaluation import ranking_metrics_at_k

    fold = next(folds_of(data, "random", 0))
    model = neorec.fit("bpr", fold.train)
    train, test = (
        sparse.csr_matrix(x.edges, dtype=np.float32) for x in (fold.train, fold.held_out)
    )
    theirs = partial(ranking_metrics_at_k, _as_implicit(model), train, test, 10, False, 0)
    return Race(
        "Ranking metrics",
        lambda: measure(model, fold.held_out).means["ndcg@10"],
        {"implicit's `ranking_metrics_at_k`": _one_blas_thread(lambda: theirs()["ndcg"])},
        partial(np.testing.assert_allclose, rtol=1e-3),
        reset=_let_blas_sleep,
        repeat=3,
    )


def _as_implicit(model):
    from implicit.cpu.bpr import BayesianPersonalizedRanking

    peer = BayesianPersonalizedRanking(model.method.factors)
    peer.user_factors = np.column_stack(
        [model.model.user_factors, np.ones_like(model.model.user_factors[:, 0])]
    )
    peer.item_factors = np.column_stack([model.model.movie_factors, model.model.bias])
    return peer


def _one_blas_thread(work: Callable) -> Callable:
    """implicit runs its own threads, and asks for BLAS to be held to one."""
    controller = ThreadpoolController()

    def limited():
        with controller.limit(limits=1, user_api="blas"):
            return work()

    return limited


def _let_blas_sleep() -> None:
    """OpenBLAS's threads spin for a while after a call, at the next contender's expense."""
    time.sleep(0.2)
