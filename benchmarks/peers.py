"""Other libraries' recommenders as Methods, so that the same code tunes and measures them.

Each starts from settings known to suit ratings data, not from its library's own defaults, which
a short search would not always escape. All use every core.
"""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from neorec.data.dataset import Dataset
from neorec.data.histories import Histories
from neorec.errors import NeorecError
from neorec.methods.method import Method, parameter
from neorec.methods.model import Model
from neorec.methods.shared import Shared
from neorec.parallel import threads

Factors = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class PeerModel(Model):
    user_factors: np.ndarray
    movie_factors: np.ndarray

    takes_histories = False

    def scores(self, histories: Histories) -> np.ndarray:
        return self.user_factors[histories.row] @ self.movie_factors.T


@dataclass(frozen=True)
class Peer(Method):
    factors: int = parameter(64, "Length of each vector.", least=1, search=(16, 128))
    liked_only: bool = parameter(False, "Learn only from the ratings that show a like.")

    def fit(self, data: Dataset, shared: Shared) -> PeerModel:
        taught = data.where(data.ratings.liked) if self.liked_only else data
        with threadpool_limits(1, "blas"):  # implicit asks for this, and runs its own threads
            factors = self.factorise(sparse.csr_matrix(taught.edges, dtype=np.float32))
        return PeerModel(*factors)

    @abstractmethod
    def factorise(self, matrix: sparse.csr_matrix) -> Factors:
        """User and movie vectors whose dot product ranks as the library itself would."""


@dataclass(frozen=True)
class ImplicitAls(Peer):
    name = "implicit-als"

    regularization: float = parameter(20.0, "L2 penalty.", search=(0.1, 200.0))
    alpha: float = parameter(3.0, "Confidence in a rating.", search=(1.0, 50.0))

    def factorise(self, matrix: sparse.csr_matrix) -> Factors:
        from implicit.cpu.als import AlternatingLeastSquares

        settings = {"regularization": self.regularization, "alpha": self.alpha}
        return _implicit(AlternatingLeastSquares(self.factors, random_state=0, **settings), matrix)


@dataclass(frozen=True)
class Sgd(Peer):
    learning_rate: float = parameter(0.05, "Step size.", search=(0.005, 0.2))
    regularization: float = parameter(0.01, "L2 penalty.", search=(0.0005, 0.05))
    epochs: int = parameter(100, "Passes over the ratings.", least=1, search=(40, 200))


@dataclass(frozen=True)
class ImplicitBpr(Sgd):
    name = "implicit-bpr"

    learning_rate: float = parameter(0.005, "Step size.", search=(0.001, 0.05))
    regularization: float = parameter(0.003, "L2 penalty.", search=(0.0005, 0.05))

    def factorise(self, matrix: sparse.csr_matrix) -> Factors:
        from implicit.cpu.bpr import BayesianPersonalizedRanking

        settings = {"learning_rate": self.learning_rate, "regularization": self.regularization}
        model = BayesianPersonalizedRanking(self.factors, iterations=self.epochs, **settings)
        return _implicit(model, matrix)


@dataclass(frozen=True)
class CornacBpr(Sgd):
    name = "cornac-bpr"

    def factorise(self, matrix: sparse.csr_matrix) -> Factors:
        import cornac

        cells = matrix.tocoo()
        ids = ({position: position for position in range(size)} for size in matrix.shape)
        ratings = cornac.data.Dataset(*matrix.shape, *ids, (cells.row, cells.col, cells.data))
        # A seed would hold Cornac to one thread.
        settings = {"learning_rate": self.learning_rate, "lambda_reg": self.regularization}
        model = cornac.models.BPR(k=self.factors, max_iter=self.epochs, **settings).fit(ratings)
        return _with_bias(model.u_factors, model.i_factors, model.i_biases)


@dataclass(frozen=True)
class LightfmWarp(Sgd):
    name = "lightfm-warp"

    regularization: float = parameter(1e-4, "L2 penalty.", search=(1e-6, 1e-3))
    epochs: int = parameter(15, "Passes over the ratings.", least=1, search=(5, 40))

    def factorise(self, matrix: sparse.csr_matrix) -> Factors:
        from lightfm import LightFM

        model = LightFM(
            self.factors,
            loss="warp",
            learning_rate=self.learning_rate,
            user_alpha=self.regularization,
            item_alpha=self.regularization,
            random_state=0,
        )
        try:
            model.fit(matrix.tocoo(), epochs=self.epochs, num_threads=threads())
        except ValueError as error:
            raise NeorecError(f"LightFM diverged: {error}") from error
        return _with_bias(model.user_embeddings, model.item_embeddings, model.item_biases)


PEERS = ImplicitAls(), ImplicitBpr(), LightfmWarp(), CornacBpr()


def _implicit(model, matrix: sparse.csr_matrix) -> Factors:
    from implicit.recommender_base import ModelFitError

    try:
        model.fit(matrix, show_progress=False)
    except ModelFitError as error:
        raise NeorecError(f"implicit diverged: {error}") from error
    return model.user_factors, model.item_factors


def _with_bias(users: np.ndarray, movies: np.ndarray, bias: np.ndarray) -> Factors:
    return np.column_stack([users, np.ones_like(users[:, 0])]), np.column_stack([movies, bias])
