import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from neorec import machine
from neorec.linalg import cholesky, dense, diagonal, products
from neorec.linalg.conjugate_gradients import ConjugateGradients
from neorec.linalg.laplacian import Laplacian
from neorec.linalg.pseudoinverse import Pseudoinverse
from neorec.linalg.spectrum import principal_axes
from neorec.methods.shared import Shared
from tests import oracles
from tests.datasets import planted_tastes, random_graph

graphs = st.builds(
    lambda seed, users, movies, density, weight: random_graph(
        seed, users, movies, density
    ).with_options(weight=weight),
    st.integers(0, 10**6),
    st.integers(1, 25),
    st.integers(1, 25),
    st.sampled_from([0.03, 0.1, 0.4]),
    st.booleans(),
)


def of_edges(edges):
    rows, columns = np.array(edges).T
    half = sparse.coo_array((np.ones(len(edges)), (rows, columns)), shape=(np.max(edges) + 1,) * 2)
    return Pseudoinverse.of(Laplacian.of(half + half.T))


def test_a_path_of_three_nodes():
    rows = of_edges([(0, 1), (1, 2)]).rows(np.arange(3))
    assert 9 * rows == pytest.approx(np.array([[5, -1, -4], [-1, 2, -1], [-4, -1, 5]]))


def test_commute_times_of_the_slides_seven_nodes():
    inverse = of_edges([(0, 3), (1, 4), (2, 3), (2, 4), (3, 5), (4, 5), (4, 6)])
    times = 14 * (inverse.diagonal[:, None] + inverse.diagonal - 2 * inverse.rows(np.arange(7)))
    assert [times[0, 3], times[2, 3], times[0, 1]] == pytest.approx([14, 10.5, 42])


@pytest.mark.parametrize("solver", ["dense", "sparse"])
@given(data=graphs, eliminate=st.booleans())
def test_matches_the_dense_pseudoinverse(solver, data, eliminate):
    A = oracles.adjacency(data)
    laplacian = Laplacian.of_dataset(data) if eliminate else Laplacian.of(A)
    inverse, close = Pseudoinverse.of(laplacian), {"abs": 1e-11}
    if solver == "sparse":
        inverse, close = Pseudoinverse(laplacian, ConjugateGradients(laplacian)), {"abs": 2e-4}
    expected = oracles.pinv(A)
    assert (laplacian.adjacency.toarray() == A).all()
    assert inverse.rows(np.arange(len(A))) == pytest.approx(expected, **close)
    assert inverse.diagonal == pytest.approx(np.diag(expected), **close)
    assert inverse.times(np.eye(len(A))) == pytest.approx(expected, abs=1e-8)


def test_components_are_inverted_apart(monkeypatch):
    monkeypatch.setattr(cholesky, "SMALL_BLOCK", 2)
    data = random_graph(3, users=60, movies=50, density=0.015)
    inverse, expected = Shared(data).pseudoinverse, oracles.pinv(oracles.adjacency(data))
    assert len(inverse.solver.blocks) > 3
    assert inverse.rows(np.arange(len(expected))) == pytest.approx(expected, abs=1e-11)
    assert inverse.diagonal == pytest.approx(np.diag(expected), abs=1e-11)


def test_short_of_memory_it_goes_sparse_and_measures_its_diagonal(monkeypatch, caplog):
    monkeypatch.setattr(machine, "available_memory", lambda: 1000)
    monkeypatch.setattr(diagonal, "SOLVED", 10)
    data = planted_tastes()
    with caplog.at_level("INFO", "neorec"):
        inverse = Shared(data).pseudoinverse
    assert "L+ solver: sparse" in caplog.text
    error = np.abs(inverse.diagonal / np.diag(oracles.pinv(oracles.adjacency(data))) - 1)
    assert error.mean() < 0.01
    claimed = inverse.diagonal_estimate[1]["diagonalErrorMean"]
    assert claimed == pytest.approx(error[error > 1e-4].mean(), rel=0.5)


def test_principal_axes_are_the_leading_eigenvectors():
    data = planted_tastes(users=300)
    values, vectors = principal_axes(Shared(data).pseudoinverse, 5)
    expected = oracles.pinv(oracles.adjacency(data))
    assert values == pytest.approx(np.linalg.eigvalsh(expected)[:-6:-1])
    assert expected @ vectors == pytest.approx(vectors * values, abs=1e-7)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("width", [1, 31, 64, 150])
@pytest.mark.parametrize(
    ("rows", "density"), [(40, 0.5), (40, 0.15), (5, 0.15), (9, 0.04), (3, 0), (0, 0)]
)
def test_sparse_times_dense(dtype, width, rows, density):
    left = sparse.random_array((rows, 23), density=density, format="csr", rng=0)
    right = np.random.default_rng(0).random((23, width)).astype(dtype)
    expected = left @ right
    assert products.times(left, right) == pytest.approx(expected, rel=1e-5)
    assert products.times_transposed(right.T.copy(), left) == pytest.approx(expected.T, rel=1e-5)


def test_every_copy_of_a_repeated_eigenvalue_is_found():
    clique = [(i, j) for i in range(320) for j in range(i) if (i + j) % 3]
    inverse = of_edges(clique + [(0, leaf) for leaf in range(320, 328)])
    expected = np.linalg.eigvalsh(oracles.pinv(inverse.laplacian.adjacency.toarray()))[:-10:-1]
    assert principal_axes(inverse, 9)[0] == pytest.approx(expected)


@pytest.mark.parametrize("block", [7, 16])
def test_a_matrix_too_large_for_lapack_is_inverted_in_blocks(block, monkeypatch):
    monkeypatch.setattr(dense, "LARGEST_FOR_LAPACK", 16)
    monkeypatch.setattr(dense, "BLOCK", block)
    data = planted_tastes().with_options(weight=True)
    expected = oracles.pinv(oracles.adjacency(data))
    rows = Shared(data).pseudoinverse.rows(np.arange(len(expected)))
    assert rows == pytest.approx(expected, abs=1e-13)
