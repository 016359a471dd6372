"""Fitted models become SCORE and SIMILAR relationships, under a ScoreRun each."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from neorec import progress
from neorec.errors import NeorecError
from neorec.methods.model import Model
from neorec.methods.saving import save_model
from neorec.store import fingerprints, lists, models, runs
from neorec.store.fingerprints import Fingerprints
from neorec.store.lists import Block
from neorec.store.session import Row, Session, Transaction

if TYPE_CHECKING:
    from neorec.store.cluster import Cluster

MOST = 1000
NEIGHBOURS = 20


def check_top(top: int) -> None:
    if not 1 <= top <= MOST:
        raise NeorecError(f"--top must be from 1 to {MOST}, not {top}.")


def publish(session: Session, model: Model, top: int, similar: bool) -> Row:
    check_top(top)
    with runs.writing(session, "score"):
        session.forget_keys()
        users = [session.user_key(id) for id in model.data.users[:]]
        if not session.read("users-present", keys=users)[0]["keys"]:
            raise NeorecError("None of this model's users is in the graph. Load its data first.")
        size = session.read("graph-size")[0]
        return Run(session, runs.new_id(), top, size).write([model], similar)[0]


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

    def write(self, fitted: Sequence[Model], similar: bool = True) -> list[Row]:
        """Write each model's lists, and the first one's neighbours if `similar`.

        Neighbours that another method wrote earlier are renewed too, so that none outlives its run.
        """
        with_similar = {run["method"] for run in runs.of_mapping(self.session) if run["similar"]}
        if similar:
            with_similar.add(fitted[0].method.name)
        self._begin(fitted, with_similar)
        with closing(lists.ahead(self._blocks(fitted, with_similar))) as blocks:
            for model in fitted:
                users = self._write_scores(model, blocks)
                movies = 0
                if (name := model.method.name) in with_similar:
                    movies = self._write("similar movies", name, len(model.data.movies), blocks)
                self.session.transact(partial(self._complete, name, users, movies))
        models.prune(self.session)
        latest = runs.latest(self.session)
        return [latest[model.method.name] for model in fitted]

    def _begin(self, fitted: Sequence[Model], with_similar: set[str]) -> None:
        """Models are saved first, so that a full disk stops the run before it changes a list."""
        models.prune(self.session)
        with progress.task("Saving the models"):
            for model in fitted:
                save_model(model, models.folder(self.session, self.id, model.method.name))
        facts = [self._facts(model, model.method.name in with_similar) for model in fitted]
        self.session.write("run-begin", runs=facts)

    def _facts(self, model: Model, similar: bool) -> Row:
        nobody = np.empty(0, np.int64)
        as_json = partial(json.dumps, default=lambda value: value.tolist())  # numpy's numbers
        return self.size | {
            "run": self.id,
            "method": model.method.name,
            "scope": runs.scope(self.session),
            "formatVersion": runs.FORMAT_VERSION,
            "parameters": as_json(model.method.parameters),
            "options": as_json(asdict(model.data.options)),
            "notes": as_json(model.notes),
            "exact": bool(model.exact),
            "parts": list(model.shares(nobody, nobody)),
            "top": self.top,
            "similar": similar,
        }

    def _blocks(self, fitted: Sequence[Model], with_similar: set[str]) -> Iterator[Block]:
        """All that this process writes, in the order in which it does."""
        for model in fitted:
            if not self.cluster:
                for users in lists.blocks_of(len(model.data.users), self.top):
                    yield lists.scores(model, users, self.top)
            if model.method.name in with_similar:
                for movies in lists.blocks_of(len(model.data.movies), NEIGHBOURS):
                    yield lists.neighbours(model, movies, NEIGHBOURS)

    def _write_scores(self, model: Model, blocks: Iterator[Block]) -> int:
        name = model.method.name
        if self.cluster:
            return self.cluster.write(self.session, self.id, name, self.top)
        return self._write("scores", name, len(model.data.users), blocks)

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
        tx.run("run-complete", users=users, movies=movies, **names)
