"""Users and movies as tables, with the node ids by which the rest of an export names them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from neorec import progress
from neorec.data.ids import Ids
from neorec.database import values
from neorec.database.export import checks
from neorec.database.kinds import Kind
from neorec.database.session import Key, Session, Transaction
from neorec.errors import InvalidInput
from neorec.parallel import spans

NODES = 10_000  # in one answer


@dataclass(frozen=True, eq=False)
class Found:
    """The nodes of one kind, in the order of `ids`. `lists` has the properties that are lists."""

    ids: Ids
    nodes: pd.Index
    table: pd.DataFrame
    lists: dict[str, pd.Series]


def read(
    session: Session,
    tx: Transaction,
    kind: Kind,
    attributes: Iterable[str],
    chosen: list[Key] | None = None,
) -> Found:
    """Nodes with `attributes` and those that neorec wrote. Other properties stay in the graph."""
    name = "export/node-ids" if chosen is None else "export/chosen-ids"
    ids = tx.run(kind.statement(name), keys=chosen)[0]["ids"]
    statement, names = kind.statement("export/nodes"), list(attributes)
    pages = (ids[page] for page in spans(len(ids), NODES))
    rows = values.joined([tx.run(statement, ids=page, names=names)[0] for page in pages], "nodes")
    if chosen is None:
        rows = _with_keys(tx, rows, kind)
    text = _as_text(session, kind, [key for _, key, _, _ in rows])
    order = text.argsort()
    table = pd.DataFrame([dict(zip(*rows[i][2:], strict=True)) for i in order], text[order])
    if chosen is None:
        checks.require_properties(tx, session.configured, kind, table.columns)
    table = table.drop(columns=kind.key, errors="ignore")
    lists = {name: cells.dropna() for name, cells in table.items() if _holds_lists(cells)}
    table = table.drop(columns=[name for name, cells in lists.items() if are_vectors(cells)])
    nodes = pd.Index([rows[i][0] for i in order])
    return Found(Ids(kind.name, text[order]), nodes, table.apply(_plain), lists)


def are_vectors(lists: pd.Series) -> bool:
    """Whether these are embeddings: lists of floats, all of one length."""
    first = lists.iloc[0]
    return len(first) > 1 and isinstance(first[0], float) and (lists.map(len) == len(first)).all()


def _with_keys(tx: Transaction, rows: list[Any], kind: Kind) -> list[Any]:
    if not rows:
        raise checks.no_label(tx, kind)
    if not (keyed := [row for row in rows if row[1] is not None]):
        raise checks.no_property(tx, kind, kind.key, f"{kind.name}_key")
    if keyless := len(rows) - len(keyed):
        progress.log.warning("Left out %d :%s nodes with no %s.", keyless, kind.label, kind.key)
    return keyed


def _as_text(session: Session, kind: Kind, keys: list[Any]) -> pd.Index:
    """The keys as ids, each of which must lead back to its one node."""
    stored = session.user_key if kind.name == "user" else session.movie_key
    ids = values.ids(keys)
    for id, key in zip(ids, keys, strict=True):
        if stored(id) != key:
            raise InvalidInput(
                f"The {kind.key} of :{kind.label} nodes must be all text or all integers, and one "
                f"is {key!r}. Convert it with toString() or toInteger()."
            )
    text = pd.Index(ids, dtype="str")
    if text.has_duplicates:
        raise kind.repeated(keys[text.duplicated().argmax()])
    return text


def _holds_lists(column: pd.Series) -> bool:
    return column.dtype == object and all(isinstance(cell, list) for cell in column.dropna())


def _plain(column: pd.Series) -> pd.Series:
    """Text, where a column mixes types or holds lists or dates."""
    if column.dtype != object:
        return column
    if pd.api.types.infer_dtype(column) == "boolean":
        return column.astype("boolean")
    return column.map(str, na_action="ignore").astype("str")
