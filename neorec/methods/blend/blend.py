"""The default: many cheap signals, weighed by a small network that is trained on held-out events.

`signals` are fitted on part of the data, and `validation` asks them about the rest. Those
`examples` teach a `head`, one for each question. Then the signals are fitted on everything.

Memory: three dense matrices among the most watched movies, 0.5 GB at most. The rest is linear.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neorec import parallel, progress
from neorec.data.dataset import Dataset
from neorec.methods.blend import reuse
from neorec.methods.blend.examples import Examples, untrained_head
from neorec.methods.blend.head import Head
from neorec.methods.blend.learning import best_head, trained
from neorec.methods.blend.likeness import Likeness
from neorec.methods.blend.model import BlendModel
from neorec.methods.blend.signals import Signals
from neorec.methods.blend.signals.training import Training
from neorec.methods.blend.validation import Fold, Validation
from neorec.methods.method import Method, parameter
from neorec.methods.model import Model
from neorec.methods.question import Question
from neorec.methods.shared import Shared

NEXT, LATER, ANY = Question("next", 2), Question("later", 0.1), Question("any", 10)
FEWEST_EVENTS, FEWEST_USERS = 5000, 50  # with less, the signals' own weights do better
MOST_EXAMPLES, MOST_SCORES = 24_000, 250_000_000  # the latter is examples x movies
FIRST_EXAMPLES, ENOUGH_EXAMPLES = 2500, 6000  # for a first head, and for no further fold
MOST_FOLDS, FOLD_BUDGET = 4, 2_000_000  # the latter in events, or what takes as long
MOST_NEW_MOVIES = 0.03

Note = dict[str, Any]  # on how well a head does


@dataclass(frozen=True)
class Blend(Method):
    """Signals from audiences, order, trends, content and friends, weighed by a small network."""

    name = "blend"
    reads_ratings = True
    builds_on_earlier = True

    future: float = parameter(
        0.3,
        "What lists aim at: 0 all that a user may like, 1 the very next, otherwise the time ahead.",
        most=1,
    )
    factors: int = parameter(64, "Length of BPR's vectors.", least=1, most=2048, search=(32, 256))
    seed: int = parameter(0, "Seed of the validation folds, the head and BPR.", most=2**63 - 1)

    def fit(self, data: Dataset, shared: Shared) -> BlendModel:
        questions = self._questions(data, shared.question)
        training = Training(data, shared, questions[0].is_timed, self.factors, self.seed)
        trainings = []
        with parallel.one_blas_thread():  # With more, rounding would depend on the cores.
            for question in questions:
                with progress.task(f"Validating blend on the question {question.kind!r}"):
                    trainings.append(_validated(training, question))
            with progress.task("Training blend's heads"):  # Each takes one core.
                heads, notes = zip(*parallel.each(operator.call, trainings), strict=True)
            del trainings  # with their examples
            with progress.task("Fitting blend's signals"):
                signals = Signals.fitted(training)
        fitted = [
            head or untrained_head(signals, data.histories, question.kind == "next")
            for head, question in zip(heads, questions, strict=True)
        ]
        return BlendModel(
            signals, fitted[0], fitted[-1], Likeness.of(signals, training.audience), list(notes)
        )

    def refit(
        self, data: Dataset, shared: Shared, earlier: Model, learned_from: Dataset
    ) -> BlendModel:
        """Fit only the signals, under the earlier heads, while `reuse` finds that those suit."""
        assert isinstance(earlier, BlendModel)
        questions = self._questions(data, shared.question)
        if [x.kind for x in questions] != [note["question"] for note in earlier.validation]:
            return self.fit(data, shared)
        training = Training(data, shared, questions[0].is_timed, self.factors, self.seed)
        with parallel.one_blas_thread():
            if (moved := reuse.moved_share(earlier, learned_from, data)) is None:
                return self.fit(data, shared)
            with progress.task("Fitting blend's signals"):
                signals = Signals.fitted(training)
        if not reuse.same_columns(signals, earlier.signals):
            return self.fit(data, shared)
        progress.log.info(f"blend builds on its last fit: {moved:.1%} of the data has changed.")
        notes = [note | {"movedSince": moved} for note in earlier.validation]
        similarity = Likeness.of(signals, training.audience)
        return replace(earlier, signals=signals, similarity=similarity, validation=notes)

    def _questions(self, data: Dataset, asked: Question | None) -> list[Question]:
        """That of stored lists, and last that of a visit."""
        times = data.targets.timestamp
        has_order = times is not None and np.nanmin(times) < np.nanmax(times)
        if asked:
            return [asked if has_order or not asked.is_timed else ANY]
        if not has_order or self.future == 0:
            return [ANY]
        return [NEXT] if self.future == 1 else [LATER, NEXT]


def _validated(training: Training, question: Question) -> Callable[[], tuple[Head | None, Note]]:
    """The last step, still to be run. It gives a head, unless there is too little to learn from.

    A pilot head learns from some of the users. It is measured on the others, and its mistakes are
    the examples from which the final head learns most.
    """
    data, rng = training.data, np.random.default_rng(training.seed)
    folds = _folds(training, question, rng) if len(data.events) >= FEWEST_EVENTS else []
    if len(users := _users(folds)) < FEWEST_USERS:
        return lambda: (None, {"question": question.kind, "users": 0})
    parts = (replace(training, data=fold.train) for fold in folds)
    fitted = list(zip(folds, training.shared.spread(Signals.fitted, parts), strict=True))
    signals = fitted[0][1]
    untrained = untrained_head(signals, folds[0].train.histories, question.kind == "next")
    share = min(FIRST_EXAMPLES / sum(map(len, folds)), 2 / 3)
    some, others = np.split(rng.permutation(users), [round(share * len(users))])
    first = Examples.of(fitted, untrained, some, rng)
    pilot = trained(untrained, first, rng)
    again, fresh = (Examples.of(fitted, pilot, group, rng) for group in (some, others))
    examples, names = Examples.joined([first, again, fresh]), signals.names
    popular = np.concatenate([fold.popular_ndcg(others) for fold in folds]).mean()
    note: Note = {"question": question.kind, "users": len(others)}
    note |= {"ndcg": float(fresh.pilot_ndcg.mean()), "popular": float(popular)}

    def train() -> tuple[Head, Note]:
        head, choice = best_head(untrained, examples, names, rng)
        return head, note | {"head": choice}

    return train


def _folds(training: Training, question: Question, rng: np.random.Generator) -> list[Fold]:
    """As many as are worth their time. What comes later varies with the moment of the cut more
    than with the user, so that question always gets several."""
    data, size = training.data, training.n_movies
    budget = FOLD_BUDGET * (2 if question.kind == "later" else 1)
    count = int(np.clip(budget // (len(data.events) + size**2 // 200), 1, MOST_FOLDS))
    wanted = min(MOST_EXAMPLES, MOST_SCORES // size)
    new = 0 if training.shared.question else min(np.mean(data.popularity == 0), MOST_NEW_MOVIES)
    validation = Validation(data, count, wanted, rng, new)
    if question.kind == "later":
        folds = list(replace(validation, size=min(wanted, ENOUGH_EXAMPLES) // count).of(question))
        if len(_users(folds)) >= FEWEST_USERS:
            return folds
        question = replace(NEXT, size=ANY.size)  # Hardly anybody comes back after a cut in time.
    folds = []
    for fold in validation.of(question):
        folds.append(fold)
        if sum(map(len, folds)) >= ENOUGH_EXAMPLES:
            break
    return folds


def _users(folds: list[Fold]) -> np.ndarray:
    return np.unique(np.concatenate([np.empty(0, int), *(fold.users for fold in folds)]))
