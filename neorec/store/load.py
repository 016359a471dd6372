"""A Dataset into the graph. Every step is safe to repeat, so a rerun finishes a stopped load."""

from dataclasses import asdict, dataclass

from neorec import progress
from neorec.engine.dataset import Dataset
from neorec.store import lock, nodes, rated, schema
from neorec.store.session import Row, Session
from neorec.store.tally import Tally


@dataclass(frozen=True)
class Loaded:
    """What a load did with each kind of node and relationship."""

    tallies: dict[str, Tally]

    @property
    def rows(self) -> list[Row]:
        return [{"what": what, **asdict(tally)} for what, tally in self.tallies.items()]


def load(session: Session, data: Dataset, replace: bool = False, add: bool = False) -> Loaded:
    with lock.writing(session, "load"):
        session.forget_keys()
        return Loaded(_write(session, data, nodes.of(session, data)))


def _write(session: Session, data: Dataset, wanted: dict[str, nodes.Nodes]) -> dict[str, Tally]:
    users, movies = wanted["user"], wanted["movie"]
    with progress.task("Writing users and movies"):
        schema.ensure_indexes(session, [each.kind for each in wanted.values()])
        tallies = {f"{kind}s": nodes.write(session, each) for kind, each in wanted.items()}
        for kind, links in data.links.items():
            tallies[f"{kind} links"] = nodes.write_links(session, movies, wanted[kind], links)
    return tallies | {"ratings": rated.write(session, data.ratings, users.keys, movies.keys)}
