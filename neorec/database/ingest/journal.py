"""NeorecLoad nodes: which data sets are in the graph, and whether the last load finished.

They hold no time, so the same loads give the same graph however often they were tried.
"""

from dataclasses import dataclass

from neorec.database.session import Session
from neorec.errors import option


@dataclass(frozen=True)
class Journal:
    """The digests of the data sets that were loaded under one mapping, by status."""

    complete: list[str]
    loading: list[str]
    replacing: list[str]

    @property
    def digests(self) -> set[str]:
        return {*self.complete, *self.loading, *self.replacing}

    @classmethod
    def of(cls, session: Session) -> "Journal":
        rows = session.read("load/journal", scope=session.configured.scope)
        statuses = "complete", "loading", "replacing"
        return cls(*([row["digest"] for row in rows if row["status"] == x] for x in statuses))


def unfinished(session: Session) -> str | None:
    """What to tell the user if a load has begun and not ended. `lock.holder` says if it lives."""
    loads = Journal.of(session)
    if not (loads.loading or loads.replacing):
        return None
    again = f"Run it again, with {option('replace', True)}." if loads.replacing else "Run it again."
    return f"The graph holds only part of its data: a `neorec load` has not finished. {again}"


def record(session: Session, digest: str, status: str, forget: tuple[str, ...] = ()) -> None:
    """Set a data set's status, and drop the records of others whose status is in `forget`."""
    session.write(
        "load/journal-record",
        digest=digest,
        status=status,
        forget=forget,
        scope=session.configured.scope,
    )
