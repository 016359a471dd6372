"""A second fit of blend keeps the heads of the first, unless they may no longer suit."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import neorec
from neorec.evaluation import measure
from neorec.methods.blend.blend import Blend
from tests.datasets import planted_tastes

DATA = planted_tastes(users=300, movies=100, per_user=20)
LUCK = np.random.default_rng(0).random(len(DATA.ratings))
THEN, NOW = DATA.where(LUCK < 0.88), DATA.where(LUCK < 0.92)


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blend") / "model"
    neorec.save_model(neorec.fit("blend", THEN, future=0), folder)
    return neorec.load_model(folder)


class LearnsAgain(Exception):
    pass


@pytest.fixture
def refit(earlier, monkeypatch):
    def learn(*_):
        raise LearnsAgain

    monkeypatch.setattr(Blend, "fit", learn)
    return lambda data, **more: neorec.fit(
        "blend", data, **{"earlier": earlier, "future": 0} | more
    )


def test_kept_heads_rank_as_well_as_new_ones(earlier):
    kept, new = (neorec.fit("blend", NOW, future=0, earlier=x) for x in (earlier, None))
    assert kept.model.head is earlier.model.head
    assert kept.notes["validation"]["movedSince"] == pytest.approx(0.045, abs=0.01)
    ours, theirs = (measure(x, DATA.where(LUCK >= 0.92)).means["ndcg@10"] for x in (kept, new))
    assert ours > 0.9 * theirs


def test_small_changes_add_up(refit):
    second = refit(NOW)
    refit(DATA.where(LUCK < 0.94), earlier=second)
    with pytest.raises(LearnsAgain):
        refit(DATA, earlier=second)


def scrambled_genres():
    genres = NOW.links["genre"]
    order = np.random.default_rng(0).permutation(len(NOW.movies))
    return replace(NOW, links={"genre": replace(genres, matrix=genres.matrix[order])})


def with_noise():
    """One further event for each user, with a movie taken at random."""
    frame, rng = THEN.to_frame(), np.random.default_rng(0)
    noise = frame.drop_duplicates("user").assign(movie=lambda x: rng.choice(THEN.movies[:], len(x)))
    noisy = neorec.read(pd.concat([frame, noise]), scale=str(THEN.events.scale))
    return replace(THEN, events=THEN.adopt(noisy).events)


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (lambda: DATA.where(LUCK < 0.7), {}),
        (lambda: replace(NOW, events=replace(NOW.events, rating=NOW.events.rating[::-1])), {}),
        (lambda: NOW.only_users(np.arange(1, len(NOW.users))), {}),
        (scrambled_genres, {}),
        (with_noise, {}),
        (lambda: NOW, {"factors": 32}),
        (lambda: NOW, {"weight": True}),
    ],
    ids=["lost", "revised", "departed", "content", "unforeseen", "parameter", "option"],
)
def test_it_learns_again(refit, data, settings):
    with pytest.raises(LearnsAgain):
        refit(data(), **settings)
