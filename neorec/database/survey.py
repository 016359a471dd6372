"""What a graph holds, as samples show it: for proposing a mapping, and for correcting one."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from neorec.database.session import Row, Transaction
from neorec.database.statements import Generic

NODES, RELATIONSHIPS = 500, 20_000  # in a sample
OWN_TYPES = ("SCORE", "SIMILAR", "APPLIED")

Samples = dict[str, list[Any]]  # some values of each property


@dataclass(frozen=True, eq=False)
class Join:
    """Relationships of one type between two labels. The numbers are those of a sample."""

    start: str
    type: str
    end: str
    count: int
    starts: int  # different nodes
    ends: int
    properties: Samples

    def __str__(self) -> str:
        return f"(:{self.start})-[:{self.type}]->(:{self.end})"


def labels(tx: Transaction) -> list[str]:
    """The labels in use, but for those of neorec's own records."""
    found = tx.run("survey/names")[0]["labels"]
    found = [label for label in found if label != "ScoreRun" and not label.startswith("Neorec")]
    return sorted(x for x in found if tx.run(Generic("graph/count-nodes", x))[0]["nodes"])


def properties(tx: Transaction, label: str) -> Samples:
    rows = tx.run(Generic("survey/nodes", label), limit=NODES)
    return _by_name(dict(row["properties"]) for row in rows)


def joins(tx: Transaction) -> list[Join]:
    """Which types join which labels, but for neorec's own results."""
    found = []
    for type in sorted(set(tx.run("survey/names")[0]["types"]) - set(OWN_TYPES)):
        for row in tx.run(Generic("survey/relationships", link=type), limit=RELATIONSHIPS):
            sizes = row["count"], row["starts"], row["ends"]
            found.append(Join(row["from"], type, row["to"], *sizes, _by_name(row["properties"])))
    return found


def _by_name(rows: Iterable[Row]) -> Samples:
    samples = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            if not name.startswith("neorec"):
                samples[name].append(value)
    return dict(sorted(samples.items()))
