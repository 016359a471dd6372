"""A table as its file holds it, before any column has a meaning."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from neorec.errors import InvalidInput


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of cells that remember where they came from.

    `header` is None when the file has none. `start` is the number of the first row of cells in
    the file's own `unit`, and `above` counts the rows of title before the table. `skipped` masks
    rows that are to be passed over.
    """

    path: str
    header: list[str] | None
    columns: list[pa.ChunkedArray]
    start: int = 1
    unit: str = "row"
    above: int = 0
    separator: str | None = None
    encoding: str | None = None
    skipped: np.ndarray | None = None
    _distinct: dict[int, tuple[np.ndarray, pd.Series]] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.columns[0])

    def label(self, column: int) -> str:
        """A column's name, or its number if it has none."""
        return (self.header and self.header[column]) or str(column + 1)

    def distinct(self, column: int) -> tuple[np.ndarray, pd.Series]:
        """A column as codes into its distinct texts, so that each is examined only once."""
        if column not in self._distinct:
            try:
                cells = pc.dictionary_encode(self.columns[column], "encode").combine_chunks()
                texts = _as_text(cells.dictionary)
            except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
                where = f"{self.path}: column {self.label(column)}"
                raise InvalidInput(f"{where} must hold text or numbers, one to a cell.") from None
            merged, texts = pd.factorize(texts)
            self._distinct[column] = merged.astype(np.int32)[cells.indices], pd.Series(texts)
        return self._distinct[column]

    def texts(self, column: int) -> pd.Series:
        """A column as text, missing where a cell is blank."""
        codes, texts = self.distinct(column)
        return texts.where(texts != "").take(codes).reset_index(drop=True)

    @cached_property
    def filled(self) -> np.ndarray:
        """A mask of the rows of data: those that are not blank, a repeated header or skipped."""
        codes, texts = self.distinct(0)
        first_name = self.header[0] if self.header else ""
        empty = np.flatnonzero(texts.isin(["", first_name]).array[codes])
        for column, cells in enumerate(self.columns):
            if len(empty) and not pa.types.is_nested(cells.type):
                name = self.header[column] if self.header and self.separator else ""
                empty = empty[_as_text(cells.take(empty)).isin(["", name]).to_numpy()]
        filled = np.ones(len(self), bool)
        filled[empty] = False
        return filled if self.skipped is None else filled & ~self.skipped

    def skipping(self, rows: np.ndarray) -> "Table":
        """The same table, passing over the filled rows under a mask."""
        if not (rows := rows & self.filled).any():
            return self
        table = replace(self, skipped=rows)
        table._distinct.update(self._distinct)
        return table

    def rewritten(self, column: int, texts: pd.Series) -> "Table":
        """The same table with other `texts` in place of a column's `distinct` ones."""
        cells = pa.array(texts.to_numpy(object), pa.string()).take(self.distinct(column)[0])
        columns = [*self.columns[:column], pa.chunked_array([cells]), *self.columns[column + 1 :]]
        return replace(self, columns=columns)

    def refuse(self, bad: np.ndarray, column: int, problem: str) -> None:
        """Raise for the first of the `bad` rows, if any. `problem` follows the cell's value."""
        bad = bad & self.filled
        if not bad.any():
            return
        row = int(bad.argmax())
        value = _as_text(self.columns[column][row : row + 1])[0]
        shown = repr(value[:80]) if value else "the empty cell"
        others = f" ({bad.sum():,} rows are like this.)" if bad.sum() > 1 else ""
        place = f"{self.path}, {self.unit} {self._number(row)}, column {self.label(column)}"
        raise InvalidInput(f"{place}: {shown} {problem}{others}")

    def _number(self, row: int) -> int:
        """Where a row starts in its file: a quoted cell before it may span lines."""
        if self.unit != "line":
            return self.start + row
        breaks = (pc.sum(pc.count_substring(cells[:row], "\n")).as_py() for cells in self.columns)
        return self.start + row + sum(filter(None, breaks))


def _as_text(cells: pa.Array | pa.ChunkedArray) -> pd.Series:
    if pa.types.is_floating(cells.type):  # whole numbers become floats beside a blank
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**63))
        digits = pc.if_else(whole, cells, 0).cast(pa.int64(), safe=False).cast(pa.string())
        others = pc.if_else(pc.is_nan(cells), "", cells.cast(pa.string()))
        cells = pc.if_else(whole, digits, others)
    return pc.utf8_trim_whitespace(cells.cast(pa.large_string()).fill_null("")).to_pandas()
