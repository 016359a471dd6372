"""Edge lists and tables of points, for analysis without a database."""

import numpy as np
import pandas as pd

from neorec.errors import InvalidInput
from neorec.sources import columns, values
from neorec.sources.formats import Tabular, read_table
from neorec.sources.header import NUMBER
from neorec.sources.table import Table

EDGE_ROLES = {
    "source": ["source src from sourceid fromid fromnodeid node1 startid"],
    "target": ["target dst dest destination to targetid toid tonodeid node2 endid"],
    "weight": ["weight weights", "value count strength rating"],
}
POINT_ROLES = {"id": ["id pointid", "name", "point"]}
COORDINATES = {"x", "y", "z"}


def read_edges(
    file: Tabular, encoding: str | None = None, decimal: str | None = None
) -> pd.DataFrame:
    """A row of `source`, `target` and `weight` (1 by default) for each edge.

    Without usual names the first two columns are the ends; without a header a third is the weight.
    """
    table = read_table(file, columns.usual_names(EDGE_ROLES), encoding)
    found = columns.assign(table, EDGE_ROLES, {})
    spare = [column for column in _used(table) if column not in found.values()]
    by_position = ["source", "target"] if table.header else list(EDGE_ROLES)
    found |= zip([role for role in by_position if role not in found], spare, strict=False)
    if not {"source", "target"} <= found.keys() or not table.filled.any():
        raise InvalidInput(f"{table.path} holds no edges. Each row needs a source and a target.")
    weight = np.ones(len(table))
    if "weight" in found:
        weight = np.nan_to_num(values.numbers(table, found["weight"], decimal), nan=1.0)
        table.refuse(weight < 0, found["weight"], "is negative, which a weight cannot be.")
    ends = {end: values.ids(table, found[end], end).astype("str") for end in ("source", "target")}
    return pd.DataFrame(ends | {"weight": weight[table.filled]})


def read_points(
    file: Tabular, encoding: str | None = None, decimal: str | None = None
) -> pd.DataFrame:
    """The numeric columns of a table, indexed by its id column or else by row number from 1."""
    table = read_table(file, columns.usual_names(POINT_ROLES) | COORDINATES, encoding)
    used = _used(table)
    numeric = [column for column in used if _is_numeric(table, column)]
    key = columns.assign(table, POINT_ROLES, {}).get("id")
    if key is None and used and (used[0] not in numeric or (table.header and not table.header[0])):
        key = used[0] if table.texts(used[0])[table.filled].is_unique else None
    coordinates = {table.label(i): _coordinate(table, i, decimal) for i in numeric if i != key}
    if not coordinates:
        raise InvalidInput(f"{table.path} has no column of numbers to place its points by.")
    points = pd.DataFrame(coordinates)
    if key is None:
        return points.set_axis(pd.Index(points.index + 1, name="id").astype("str"))
    table.refuse(table.texts(key).duplicated().to_numpy(), key, "is the id of an earlier point.")
    return points.set_axis(pd.Index(values.ids(table, key, "name"), name="id").astype("str"))


def _used(table: Table) -> list[int]:
    return [i for i in range(len(table.columns)) if table.texts(i)[table.filled].notna().any()]


def _is_numeric(table: Table, column: int) -> bool:
    """Mostly numbers. A typo is allowed here, so that it gets reported and drops no column."""
    texts = table.texts(column).dropna()
    digits = texts[~values.missing(texts)].str.replace("[ ,.'\u00a0\u2212]", "", regex=True)
    return bool(digits.str.fullmatch(NUMBER.pattern, case=False).mean() >= 0.5)


def _coordinate(table: Table, column: int, decimal: str | None) -> np.ndarray:
    numbers = values.numbers(table, column, decimal)
    table.refuse(np.isnan(numbers), column, "needs a number. Fill in or drop the row.")
    return numbers[table.filled]
