"""Fitted models become SCORE and SIMILAR relationships, under a ScoreRun each."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from neorec import progress
from neorec.artifacts.saving import Saved, save_model
from neorec.database.scores import fingerprints, lists, models, runs
from neorec.database.scores.fingerprints import Fingerprints
from neorec.database.scores.lists import Block
from neorec.database.session import Row, Session, Transaction
from neorec.errors import NeorecError
from neorec.recommenders.fitted import FittedModel

if TYPE_CHECKING:
    from neorec.jobs.cluster import Cluster

MOST = 1000


def check_top(top: int) -> None:
    if not 1 <= top <= MOST:
        raise NeorecError(f"--top must be from 1 to {MOST}, not {top}.")


def publish(session: Session, model: FittedModel, top: int, similar: bool) -> Row:
    check_top(top)
    with runs.writing(session, "score"):
        session.forget_keys()
        users = [session.user_key(id) for id in model.data.users[:]]
        if not session.read("graph/users-present", keys=users)[0]["keys"]:
            raise NeorecError("None of this model's users is in the graph. Load its data first.")
        size = session.read("graph/size")[0]
        run = Run(session, runs.new_id(), top, size)
        return run.write([model.name], [model], similar)[0]


class _Turn(NamedTuple):
    """A model whose lists are yet to be written, and the properties of its ScoreRun."""

    saved: Saved
    facts: Row
    users: int
    movies: int


@dataclass(frozen=True)
class Run:
    """One write-back, by the holder of the lock.

    `size` and `fingerprints` describe the graph that the models were fitted on.
    """

    session: Session
    id: str
    top: int
    size: Row
    fingerprints: Fingerprints | None = None
    cluster: "Cluster | None" = None

    def write(
        self, order: list[str], fitted: Iterable[FittedModel], similar: bool = True
    ) -> list[Row]:
        """Write each model's lists and, if `similar`, the neighbours of the first in `order`.

        No list changes before all models are fitted and saved. Each waits for its turn on disk, so
        a run needs the memory of its largest model, and not of their sum.
        """
        models.prune(self.session)
        try:
            waiting = sorted(map(self._saved, fitted), key=lambda x: order.index(x.facts["method"]))
        except BaseException:
            with suppress(NeorecError):  # With the server away, the next run does it.
                models.prune(self.session)
            raise
        names = self._begin([turn.facts for turn in waiting], similar)
        waiting.sort(key=lambda turn: not turn.saved.held)  # First those that tie up memory.
        with closing(lists.ahead(chain(*map(self._blocks, waiting)))) as blocks:
            while waiting:
                self._take(waiting.pop(0), blocks)
        models.prune(self.session)
        latest = runs.latest(self.session)
        return [latest[name] for name in names]

    def _saved(self, model: FittedModel) -> _Turn:
        name = model.name
        with progress.task(f"Saving {name}"):
            saved = save_model(model, models.folder(self.session, self.id, name))
        return _Turn(saved, self._facts(model), len(model.data.users), len(model.data.movies))

    def _begin(self, facts: list[Row], similar: bool) -> list[str]:
        """Neighbours that a method wrote earlier are renewed too, so that none outlives its run."""
        earlier = {run["method"] for run in runs.of_mapping(self.session) if run["similar"]}
        for run in facts:
            run["similar"] = run["method"] in earlier or (similar and run is facts[0])
        self.session.write("runs/begin", runs=facts)
        return [run["method"] for run in facts]

    def _facts(self, model: FittedModel) -> Row:
        as_json = partial(json.dumps, default=lambda value: value.tolist())  # numpy's numbers
        return self.size | {
            "run": self.id,
            "method": model.name,
            "scope": runs.scope(self.session),
            "formatVersion": runs.FORMAT_VERSION,
            "parameters": as_json(model.method.parameters),
            "options": as_json(asdict(model.data.options)),
            "notes": as_json(model.notes),
            "exact": bool(model.model.exact),
            "parts": model.parts,
            "top": self.top,
        }

    def _blocks(self, turn: _Turn) -> Iterator[Block]:
        """All that this process writes of a model, in the order in which it does."""
        model = turn.saved.open()
        if not self.cluster:
            for users in lists.blocks_of(turn.users, self.top):
                yield lists.scores(model, users, self.top)
        if turn.facts["similar"]:
            for movies in lists.blocks_of(turn.movies, runs.NEIGHBOURS):
                yield lists.neighbours(model, movies, runs.NEIGHBOURS)

    def _take(self, turn: _Turn, blocks: Iterator[Block]) -> None:
        name, movies = turn.facts["method"], 0
        if self.cluster:
            users = self.cluster.write(self.session, self.id, turn.saved.open(), self.top)
        else:
            users = self._write("scores", name, turn.users, blocks)
        if turn.facts["similar"]:
            movies = self._write("similar movies", name, turn.movies, blocks)
        self.session.transact(partial(self._complete, name, users, movies))

    def _write(self, what: str, method: str, count: int, blocks: Iterator[Block]) -> int:
        """Write the next `count` lists. Returns how many of their owners the graph has."""
        found = 0
        with progress.task(f"Writing {method}'s {what}", count) as advance:
            while count:
                block = next(blocks)
                found += lists.write(self.session, self.id, method, block, advance)
                count -= len(block.positions)
        return found

    def _complete(self, method: str, users: int, movies: int, tx: Transaction) -> None:
        if self.fingerprints is not None:
            fingerprints.save(tx, self.id, method, self.fingerprints)
        names = {"run": self.id, "method": method, "ours": runs.OURS}
        tx.run("runs/complete", users=users, movies=movies, **names)
