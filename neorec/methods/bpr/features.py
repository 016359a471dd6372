"""What is known of users and movies besides ratings, as a matrix, and its map onto factors."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import sparse

from neorec import machine

BINS = 8  # a numeric attribute is cut at its quantiles
LEAST_HOLDERS = 3  # a rarer value names its holders rather than describing them
MOST_PER_KIND = 1000  # the commonest values of one attribute or link; the solve is cubic in them

# For each attribute, its values as text or the lower edges of its bins.
Vocabulary = dict[str, list]


def vocabulary_of(table: pd.DataFrame) -> Vocabulary:
    """The features that a table of attributes offers."""
    vocabulary = {}
    for name in sorted(table.columns):
        column = table[name].dropna()
        if pd.api.types.is_any_real_numeric_dtype(column) and len(column):
            edges = np.quantile(column.to_numpy(float), np.arange(BINS) / BINS, method="higher")
            vocabulary[name] = np.unique(edges).tolist()
        else:
            holders = column.astype("str").value_counts().sort_index()
            vocabulary[name] = holders.index[_common(holders.to_numpy())].tolist()
    return {name: values for name, values in vocabulary.items() if values}


def of_table(table: pd.DataFrame, vocabulary: Vocabulary) -> sparse.csr_array:
    """A constant, then one column per feature. A missing or unknown value sets none."""
    blocks = [sparse.csr_array(np.ones((len(table), 1)))]
    for name, column in table.reindex(columns=list(vocabulary)).items():
        values = vocabulary[name]
        if isinstance(values[0], str):
            place = pd.Index(values).get_indexer(column.astype("str"))
        else:
            number = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
            place = np.where(np.isnan(number), -1, np.searchsorted(values[1:], number, "right"))
        (row,) = np.nonzero(place >= 0)
        cells = np.ones(len(row)), (row, place[row])
        blocks.append(sparse.csr_array(cells, shape=(len(table), len(values))))
    return sparse.hstack(blocks, format="csr")


def with_links(features: sparse.csr_array, links: Iterable[sparse.csr_array]) -> sparse.csr_array:
    """Add each kind of link, at unit length for a movie, so that many tags drown nothing else."""
    blocks = [features]
    for matrix in links:
        common = matrix[:, _common(matrix.sum(axis=0))]
        blocks.append(sparse.diags_array(np.maximum(common.sum(axis=1), 1) ** -0.5) @ common)
    return sparse.hstack(blocks, format="csr")


def _common(holders: np.ndarray) -> np.ndarray:
    commonest = np.argsort(-holders, kind="stable")[:MOST_PER_KIND]
    return np.sort(commonest[holders[commonest] >= LEAST_HOLDERS])


class Ridge:
    """W = (A^T A + penalty I)^-1 A^T Y for one A and many Y: the inverse is taken once."""

    def __init__(self, features: sparse.csr_array, penalty: float) -> None:
        remedy = "Leave out attributes or links, or switch the content off."
        machine.require_memory(32 * features.shape[1] ** 2, "Mapping the features", remedy)
        self.features = features.astype(np.float32)
        gram = (features.T @ features).toarray()
        self._inverse = np.linalg.inv(gram + penalty * np.eye(len(gram)))

    def mapping(self, targets: np.ndarray) -> np.ndarray:
        return (self._inverse @ (self.features.T @ targets)).astype(np.float32)

    def predicted(self, targets: np.ndarray) -> np.ndarray:
        """A W: as much of the targets as the features can tell."""
        return self.features @ self.mapping(targets)

    def extended(
        self, targets: np.ndarray, known: np.ndarray, features: sparse.csr_array
    ) -> np.ndarray:
        """A row for each row of `features`: its target where a mask says it has one, else A W."""
        rows = features.astype(np.float32) @ self.mapping(targets)
        rows[known] = targets
        return rows
