"""Blend's head, its training and its validation."""

from dataclasses import replace

import numpy as np
import pytest

from neorec.data.events import pairs
from neorec.evaluation import folds_of
from neorec.methods.blend import learning
from neorec.methods.blend.examples import Examples, ndcg_of
from neorec.methods.blend.head import Head
from neorec.methods.blend.validation import Validation
from neorec.methods.question import Question
from tests.datasets import planted_tastes

RNG = np.random.default_rng(0)
SHAPES = (6,), (4, 6), (4,), (4,)
HEAD = Head(np.float32([1, 2, 3, 1, 2, 3]), *(RNG.standard_normal(x, "f4") for x in SHAPES), False)
VALUES = 5 * RNG.standard_normal((6, 3, 70), np.float32)


def test_the_kernel_is_the_network():
    scaled = VALUES.transpose(1, 2, 0) / HEAD.scale
    size = 1 + np.abs(scaled)
    power = np.floor(np.log2(size))
    z = np.sign(scaled) * (power + size / 2**power - 1)
    expected = z @ HEAD.linear + np.maximum(z @ HEAD.inner.T + HEAD.bias, 0) @ HEAD.outer
    assert HEAD.scores(VALUES) == pytest.approx(expected, abs=1e-4)


def test_shares_add_up_to_what_a_movie_scores_above_the_reference():
    scores, shares = HEAD.scores(VALUES), HEAD.shares(VALUES[:, 0], VALUES[:, 1])
    assert shares.sum(axis=0) == pytest.approx(scores[0] - scores[1], abs=1e-4)


@pytest.mark.parametrize(("place", "name"), [*enumerate(["linear", "inner", "bias", "outer"], 1)])
def test_the_gradients_are_those_of_the_loss(place, name):
    rng = np.random.default_rng(1)
    z, (offsets, targets) = rng.standard_normal((3, 9, 6)), rng.random((2, 3, 9))
    direction = rng.standard_normal(getattr(HEAD, name).shape)

    def loss(step):
        scores = (
            replace(HEAD, **{name: getattr(HEAD, name) + step * direction}).of_squashed(z) + offsets
        )
        return -(targets * (scores - np.log(np.exp(scores).sum(1, keepdims=True)))).sum() / 3

    slope = (learning.gradients(HEAD, z, offsets, targets)[place] * direction).sum()
    assert slope == pytest.approx((loss(1e-6) - loss(-1e-6)) / 2e-6, rel=1e-4)


def test_a_head_that_loses_to_one_signal_is_not_kept(monkeypatch):
    rng = np.random.default_rng(2)
    z = rng.standard_normal((300, 40, 6), np.float32)
    gain = (z[..., 2] == z[..., 2].max(axis=1, keepdims=True)).astype(np.float32)
    examples = Examples(
        z, np.tile(np.arange(40), (300, 1)), gain, np.ones_like(gain), np.zeros(300)
    )
    untrained = Head.weighted_sum(HEAD.scale, np.ones(6, np.float32), False)
    trained = learning.trained(untrained, examples, rng)
    assert examples.ndcg(trained.of_squashed(z)) > 0.85 > examples.ndcg(untrained.of_squashed(z))
    monkeypatch.setattr(learning, "trained", lambda *_: untrained)
    head, choice = learning.best_head(untrained, examples, list("abcdef"), rng)
    assert (choice, head.linear.argmax()) == ("c", 2)


@pytest.mark.parametrize("kind", ["next", "later", "any", "cold"])
def test_nothing_that_is_asked_for_is_in_the_history_or_the_training(kind):
    data, question = planted_tastes(), Question(kind, 2 if kind in ("next", "any") else 0.2)
    time = dict(zip(pairs(data.events.user, data.events.movie), data.events.timestamp, strict=True))
    folds = list(Validation(data, 2, 400, np.random.default_rng(0)).of(question))
    assert len(folds) == 2
    for fold, quiz in [(x, quiz) for x in folds for quiz in x.quizzes]:
        row, movie = quiz.gains.nonzero()
        user, known = quiz.histories.row[row], quiz.histories.events
        assert not fold.train.edges[user, movie].any()
        assert not quiz.histories.edges[row, movie].any()
        asked = np.array([time[pair] for pair in pairs(user, movie)])
        if kind == "later":
            assert asked.min() > fold.train.events.timestamp.max()
        if kind == "next":
            assert all(
                (known.timestamp[known.entries(r)] < t).all()
                for r, t in zip(row, asked, strict=True)
            )
        if kind == "cold":
            assert not fold.train.popularity[movie].any()


@pytest.mark.parametrize(
    ("split", "kind"),
    [("random:3", "any"), ("latest:3", "next"), ("time:0.2", "later"), ("cold:0.2", "cold")],
)
def test_a_split_and_the_same_test_given_as_a_file_ask_the_same_question(split, kind):
    data = planted_tastes()
    [fold] = folds_of(data, split)
    [given] = folds_of(data, test=fold.held_out)
    assert fold.shared.question == Question(kind, float(split.split(":")[1]))
    assert given.question.kind == kind
    assert given.question.size == pytest.approx(fold.question.size, rel=0.3)


def test_the_reported_ndcg_counts_every_held_out_movie():
    ranked, held_out = np.arange(50)[None], np.arange(50)[None] >= 1
    ideal = sum(1 / np.log2(rank + 1) for rank in range(1, 11))
    assert ndcg_of(ranked, held_out) == pytest.approx([(ideal - 1) / ideal])
