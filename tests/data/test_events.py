"""The log of events, and what is derived from it, against plain Python."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from neorec.data.events import Events
from tests.datasets import random_graph

USERS = MOVIES = 4
small = st.integers(0, 3)
logs = st.lists(st.tuples(small, small, st.integers(0, 1), small, small), min_size=1, max_size=25)


def dataset(log):
    user, movie, kind, time, value = np.array(log).T
    events = Events.of(user, movie, USERS, value, time, kind, ("buy", "view"))
    return replace(random_graph(0, USERS, MOVIES), events=events)


def rows(events):
    kind = np.zeros(len(events)) if events.kind is None else events.kind
    return list(zip(events.user, events.movie, kind, events.timestamp, events.rating, strict=True))


@given(logs)
def test_every_event_is_kept_and_the_ratings_are_the_goals_latest(log):
    data = dataset(log)
    assert rows(data.events) == sorted(log)
    assert rows(data.ratings) == list({row[:2]: row for row in sorted(log) if not row[2]}.values())


@given(logs)
def test_a_rating_goes_with_its_repeats_and_other_kinds_stay(log):
    data = dataset(log)
    kept = data.where(data.ratings.movie != 1)
    assert rows(kept.events) == [row for row in sorted(log) if row[1] != 1 or row[2]]


@given(logs, st.lists(small, max_size=5))
def test_histories_are_picked_in_any_order(log, users):
    histories = dataset(log).histories
    picked = histories[np.array(users, int)]
    expected = [(i, *row[1:]) for i, u in enumerate(users) for row in sorted(log) if row[0] == u]
    assert rows(picked.events) == expected
    assert (picked.edges.toarray() == histories.edges.toarray()[users]).all()
    assert list(picked.row) == users
