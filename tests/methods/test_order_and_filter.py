"""The order regression and the Laplacian filter, and the matrices under them, against oracles."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import neorec
from neorec import Dataset
from neorec.data import sequences
from neorec.linalg.movie_matrices import Dense, LowRank, Overlap, Sparse
from neorec.linalg.products import rows_of
from neorec.methods.linear import laplacian_filter
from tests.datasets import all_scores, planted_tastes


def test_order_is_the_ridge_regression_from_each_past_to_its_future():
    data, past, future, penalty = planted_tastes(users=30, movies=20, per_user=8), 0.7, 0.4, 2.0
    gram, cross, now = np.zeros((20, 20)), np.zeros((20, 20)), []
    for user in range(30):
        own = data.ratings.entries(user)
        steps = np.eye(20)[data.ratings.movie[own][np.argsort(data.ratings.timestamp[own])]]
        state = np.zeros(20)
        for t in range(60):  # after its last event, a history fades away and nothing follows
            state = past * state + (steps[t] if t < 8 else 0)
            ahead = future ** np.arange(len(steps[t + 1 :])) @ steps[t + 1 :]
            gram, cross = gram + np.outer(state, state), cross + np.outer(state, ahead)
            now += [state] * (t == 7)
    expected = now @ np.linalg.solve(gram + np.diag(gram.diagonal() + penalty), cross)
    model = neorec.fit("order", data, past=past, future=future, regularization=penalty)
    assert all_scores(model) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("core", [5, 1000])
def test_order_finds_what_comes_next_inside_its_core_and_outside(core, monkeypatch):
    monkeypatch.setattr("neorec.methods.linear.order.LARGEST_CORE", core)
    rows = [(start, (start + step) % 30, step) for start in range(30) for step in range(6)]
    data = Dataset.from_tables(pd.DataFrame(rows, columns=["user", "movie", "timestamp"]))
    lists = neorec.fit("order", data).recommend(k=1)
    assert (lists["movie"].astype(int) == (lists["user"].astype(int) + 6) % 30).all()


def test_the_filter_is_its_response_applied_to_the_spectrum():
    data = planted_tastes(movies=40)
    edges = data.edges.toarray()
    gain = edges.sum(0) ** 0.4
    normalised = edges / np.sqrt(np.outer(edges.sum(1), edges.sum(0)))
    values, vectors = np.linalg.eigh(normalised.T @ normalised)
    smooth = vectors * laplacian_filter.response()(values) @ vectors.T
    np.fill_diagonal(smooth, 0)
    expected = edges / gain @ (smooth + 0.3 * vectors[:, -4:] @ vectors[:, -4:].T) * gain
    assert all_scores(neorec.fit("laplacian-filter", data)) == pytest.approx(expected, abs=1e-3)
    assert laplacian_filter.response()(np.array([0, 0.5, 1])) == pytest.approx(
        [0, 0.5, 1], abs=0.01
    )


@pytest.mark.parametrize("form", ["dense", "low-rank", "sparse", "overlap"])
@pytest.mark.parametrize("size", [3, 128, 150])
def test_each_form_of_matrix_gives_its_products_and_cells(form, size):
    rng = np.random.default_rng(0)
    (left, right), core = rng.random((2, size, 5)), np.arange(0, size, 2)
    rows, thin = (sparse.random_array((n, size), density=0.3, rng=rng).tocsr() for n in (7, size))
    inside = np.isin(np.arange(size), core)
    matrix, expected = {
        "dense": (
            Dense.of(left[core] @ right[core].T, core, size),
            left @ right.T * np.outer(inside, inside),
        ),
        "low-rank": (LowRank.of(left, right), left @ right.T),
        "sparse": (Sparse.of(thin), thin.toarray()),
        "overlap": (Overlap.of(thin), (thin @ thin.T).toarray()),
    }[form]
    product = np.ones((7, size), np.float32)
    matrix.add_product(rows_of(rows, np.float32), product)
    assert product == pytest.approx(1 + rows @ expected, rel=1e-4)
    sources, targets = rng.integers(size, size=(2, 500), dtype=np.int32)
    assert matrix.cells(sources, targets) == pytest.approx(expected[sources, targets], rel=1e-4)


def test_events_of_one_moment_share_their_steps_and_one_with_no_time_is_oldest():
    frame = pd.DataFrame({"user": "u", "movie": list("abcde"), "timestamp": [9, 9, 1, 5, None]})
    weights = sequences.faded(sequences.ages(Dataset.from_tables(frame).events), 0.5)
    assert weights == pytest.approx([0.75, 0.75, 0.125, 0.25, 0.0625])
