"""Answers from a model in memory, for one history as it is now."""

import threading
from collections.abc import Sequence

import numpy as np

from neorec.data.histories import Histories
from neorec.data.scale import Scale
from neorec.database.history import CurrentUser
from neorec.database.session import Row
from neorec.ranking.catalogue import Catalogue
from neorec.ranking.filters import Filters
from neorec.recommenders.fitted import FittedModel
from neorec.recommenders.ranker import Ranker
from neorec.serving.answer import NEWCOMER
from neorec.serving.histories import Translator
from neorec.serving.request import Request


class Live:
    """A run's model, which takes and gives ids. `scale` is that of the graph's ratings."""

    def __init__(self, model: FittedModel, scale: Scale) -> None:
        self.model = model
        self.translator = Translator(model.training, scale, model.model.remembers_attributes)
        self.ids = model.training.movies[:]
        self._places: tuple[Catalogue, np.ndarray] | None = None
        # A list calls dozens of short kernels, and each lets go of the interpreter. Threads that
        # take it from each other that often get less done than one alone, so they take turns.
        self._turn = threading.Lock()

    def history(self, user: CurrentUser, visit: Sequence[str] = ()) -> Histories | None:
        """A model that takes no new history gets the old one, and None stands for having none."""
        if self.model.model.takes_histories or visit or not user.is_in_graph:
            self.model.require_histories()
            return self.translator.histories([user], visit)
        return self.translator.as_trained(user.id)

    def ranker(self, is_active: bool = False, variety: float = 0) -> Ranker:
        """Someone who is active wants what comes next, and others what they may want later."""
        return self.model.ranker(is_active, variety or self.model.variety)

    def offers(
        self, history: Histories, is_active: bool, request: Request, catalogue: Catalogue
    ) -> list[Row]:
        """A page of a list: rows of `movie`, `score`, `because`, and any `words` and `cited`."""
        ranker, allowed = (
            self.ranker(is_active, request.variety),
            self._mask(request.filters, catalogue),
        )
        with self._turn:
            found = ranker.offers(history, request.k, allowed, request.words, request.offset)
        top, because = found.lists, found.reasons.split(self.ids[found.reasons.movie])
        rows = [
            {"movie": movie, "score": score, "because": ids}
            for movie, score, ids in zip(
                self.ids[top.movie], top.value.tolist(), because, strict=True
            )
        ]
        for row, lead in zip(rows, found.leads or (), strict=False):
            row.update(words=lead.words, cited=self._id(lead.movie))
        return rows

    def account(self, history: Histories, is_active: bool, movie: str) -> tuple[float, list[Row]]:
        """A score and the rows behind it, of which there are none if the movie is out of reach."""
        score, entries = self.ranker(is_active).account(history, self.translator.movie[movie])
        return score, [
            {"part": entry.part or self.model.name, "kind": entry.kind}
            | {"movie": self._id(entry.movie)}
            | {"contribution": float(entry.amount), "words": entry.words}
            for entry in entries
        ]

    def similar(self, movie: str, k: int, filters: Filters, catalogue: Catalogue) -> list[Row]:
        position = np.array([self.translator.movie[movie]])
        top = self.model.neighbours(position, k, self._mask(filters, catalogue))
        pairs = zip(self.ids[top.movie], top.value.tolist(), strict=True)
        return [{"movie": id, "score": score} for id, score in pairs]

    def has(self, movie: str) -> bool:
        """Whether a movie was there at the time of the fit."""
        return movie in self.translator.movie

    def rehearse(self, catalogue: Catalogue) -> None:
        """Load the kernels and fill the caches, so that the first real question is quick too."""
        training = self.model.training
        histories = [self.translator.as_trained(training.users[training.events.counts.argmax()])]
        if self.model.model.takes_histories:
            histories.append(self.history(CurrentUser.liking(NEWCOMER, []), self.ids[:1].tolist()))
        for is_active, history in enumerate(histories):
            if history is not None:
                self.offers(history, bool(is_active), Request(), catalogue)

    def _id(self, movie: int | None) -> str | None:
        return None if movie is None else self.ids[movie]

    def _mask(self, filters: Filters, catalogue: Catalogue) -> np.ndarray:
        """Of the model's movies: those that are still in the graph, and pass the filters."""
        if (places := self._places) is None or places[0] is not catalogue:
            places = self._places = catalogue, catalogue.positions(self.ids)
        return np.append(filters.allowed(catalogue), False)[places[1]]
