"""The one translation between users' ids and matrix positions."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from neorec.errors import NotFound
from neorec.storable import Storable


@dataclass(frozen=True, eq=False)
class Ids(Storable, stored_as="ids"):
    """Distinct ids, as text and sorted, so that the order of input rows changes no result."""

    kind: str
    index: pd.Index

    @classmethod
    def of(cls, kind: str, *columns: Iterable[Any]) -> "Ids":
        """The vocabulary of every id in `columns`."""
        distinct = [_factorize(column)[1] for column in columns]
        return cls(kind, pd.Index([], dtype="str").append(distinct).unique().sort_values())

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, positions: Any) -> Any:
        """The id at a position, or an object array of the ids at several."""
        return self._objects[positions]

    @cached_property
    def _objects(self) -> np.ndarray:
        return np.asarray(self.index, dtype=object)

    def find(self, ids: Iterable[Any]) -> np.ndarray:
        """The position of each id, or -1 for one that is not here."""
        codes, distinct = _factorize(ids)
        return np.append(self.index.get_indexer(distinct), -1).astype(np.int32)[codes]

    def positions(self, ids: Iterable[Any]) -> np.ndarray:
        """The position of each id. An unknown id raises."""
        wanted = list(ids)
        found = self.find(wanted)
        if (found < 0).any():
            raise NotFound(f"There is no {self.kind} {str(wanted[found.argmin()])!r}.")
        return found


def _factorize(ids: Iterable[Any]) -> tuple[np.ndarray, pd.Index]:
    """Codes and distinct values, so that only the distinct ones are turned into text."""
    column = ids if isinstance(ids, pd.Series | pd.Index | np.ndarray) else pd.Index(list(ids))
    codes, distinct = pd.factorize(column)
    values = pd.Index(np.asarray(distinct) if distinct.dtype == "category" else distinct)
    if values.dtype.kind == "f" and (values % 1 == 0).all():
        values = values.astype(np.int64)  # pandas turns whole numbers to floats beside a blank
    return codes, values.astype("str")
