"""What blend makes of each kind of evidence, on a generated shop that has them all."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import neorec
from neorec import Dataset
from neorec.methods.blend import explanations
from neorec.methods.blend.signals import SIGNALS, audiences, order
from neorec.methods.blend.signals.training import Training
from neorec.methods.shared import Shared
from tests.datasets import planted_tastes

USERS, PRODUCTS, NEW = 240, 100, 4
TOPICS = ["garden spade soil", "kitchen whisk dough", "camping tent trail", "office stapler ink"]


def frames():
    """User u keeps to aisle u % 4, in which they walk from product to product. What they put in
    the cart they buy the next day, and on each visit they buy their staple again."""
    rng, rows = np.random.default_rng(0), []
    for user in range(USERS):
        start, day = rng.integers(25), rng.random() * 20
        staple = user % 4 + 4 * rng.integers(25)
        for step in range(6):
            product = user % 4 + 4 * ((start + step) % 25)
            carted, day = rng.integers(PRODUCTS), day + 1
            rows += [(user, product, "buy", day), (user, staple, "buy", day)]
            rows += [(user, carted, "cart", day + 0.1), (user, rng.integers(PRODUCTS), "view", day)]
            rows += [(user, carted, "buy", day + 1)] * (step < 5)
    events = pd.DataFrame(rows, columns=["user", "movie", "event", "timestamp"])
    product, user = np.arange(PRODUCTS + NEW), np.arange(USERS + 1)  # The last have no events.
    return {
        "ratings": events.assign(
            event=pd.Categorical(events["event"], ["buy", "cart", "view"]),
            timestamp=86400 * events["timestamp"],
        ),
        "movies": pd.DataFrame(
            {
                "movie": product,
                "about": [f"{TOPICS[x % 4]} sort{x % 20}" for x in product],
                "price": product % 7,
            }
        ),
        "users": pd.DataFrame({"user": user, "club": [f"club {x % 4}" for x in user]}),
        "links": {
            "MADE_BY": pd.DataFrame({"movie": product, "name": [f"Firm {x % 8}" for x in product]})
        },
        "friends": pd.DataFrame(
            {"user": np.repeat(user, 2), "friend": np.add.outer(user, [4, 8]).ravel() % USERS}
        ),
        "vectors": {
            "image": pd.Series(list(np.eye(4, dtype="f4")[product % 4]), product.astype(str))
        },
    }


@cache
def shop():
    return neorec.fit("blend", Dataset.from_tables(**frames(), text=["about"], repeats=True))


def reasons(model, user, movie):
    return model.explain(user, movie).query("contribution > 0")["reason"].tolist()


def test_both_heads_are_trained_and_beat_popularity_on_users_they_have_not_seen():
    for name, question in ("validation", "later"), ("visitValidation", "next"):
        note = shop().notes[name]
        assert (note["question"], note["head"]) == (question, "trained")
        assert note["ndcg"] > 2 * note["popular"]


def test_the_cart_and_the_staple_come_next_and_are_named():
    model, events = replace(shop(), model=shop().model.within_visit), frames()["ratings"]
    carted = events.query("event == 'cart'").groupby("user")["movie"].last().astype(str)
    staple = events.query("event == 'buy'").groupby("user")["movie"].agg(lambda x: str(x.mode()[0]))
    lists = model.recommend(carted.index, k=3).groupby("user")["movie"].agg(set)
    for expected in carted, staple:
        assert np.mean([movie in lists[str(user)] for user, movie in expected.items()]) > 0.9
    assert "in your cart" in reasons(model, 0, carted[0])
    assert any(x.startswith("you had it before (") for x in reasons(model, 0, staple[0]))
    leads = model.offers(model.histories, 3, worded=True).leads
    assert np.mean([lead.words == "in your cart" for lead in leads]) > 0.2


def test_what_a_cart_is_worth_is_learned_and_a_view_that_means_nothing_gains_nothing():
    def gain(kind):
        events = frames()["ratings"].query("user == 0 and event == 'buy'")
        more = events.tail(1).assign(movie=1, event=pd.Categorical([kind], ["buy", "cart", "view"]))
        before, after = (
            shop().fold_in(Dataset.from_tables(x)).explain(0, 1).attrs["score"]
            for x in (events, pd.concat([events, more]))
        )
        return after - before

    assert gain("cart") > abs(gain("view")) + 1


@pytest.mark.parametrize("known_by", ["friends", "users"])
def test_a_user_with_only_friends_or_attributes_gets_their_own_list(known_by):
    tables = {name: frames()[name] for name in ("ratings", known_by)}
    tables["ratings"] = tables["ratings"].query("event == 'buy'")
    model = neorec.fit("blend", Dataset.from_tables(**tables))
    lists = model.recommend(USERS, k=5)
    assert set(lists["method"]) == {"blend"}
    assert (lists["movie"].astype(int) % 4 == 0).sum() >= 4
    words = "friend" if known_by == "friends" else "people like you (club)"
    assert any(words in reason for reason in reasons(model, USERS, lists["movie"][0]))


def test_a_new_product_has_neighbours_and_goes_to_those_who_like_its_kind():
    model, new = shop(), np.arange(PRODUCTS, PRODUCTS + NEW)
    assert (model.similar(PRODUCTS, k=5)["movie"].astype(int) % 4 == 0).all()
    lists = model.recommend(k=1, exclude=[str(x) for x in range(PRODUCTS)])
    assert set(lists["movie"].astype(int)) == set(new)
    assert (lists["movie"].astype(int) % 4 == lists["user"].astype(int) % 4).mean() > 0.9
    told = " ".join(model.explain(0, PRODUCTS)["reason"]) + " ".join(
        model.explain(4, PRODUCTS)["reason"]
    )
    assert "same maker (Firm 4) as" in told


@pytest.mark.parametrize("visit", [False, True])
def test_shares_are_exact_and_the_baseline_is_the_same_for_every_movie(visit):
    model = replace(shop(), model=shop().model.within_visit) if visit else shop()
    top, _, shares, _ = model.offers(model.histories[np.array([3, 77])], PRODUCTS + NEW)
    assert shares.sum(axis=1) == pytest.approx(top.value)
    assert np.ptp(shares[:, -1].reshape(2, -1), axis=1).max() < 1e-3


def test_long_lists_of_long_histories_are_explained_a_few_users_at_a_time(monkeypatch):
    model, histories = shop(), shop().histories[np.arange(20)]
    whole = model.offers(histories, 5)
    monkeypatch.setattr(explanations, "TERMS_AT_ONCE", 2 * 5 * histories.events.counts.min())
    assert max(map(len, model.model.explanations(histories).blocks(whole.lists))) <= 2
    cut = model.offers(histories, 5)
    assert cut.reasons.movie.tolist() == whole.reasons.movie.tolist()
    assert cut.shares == pytest.approx(whole.shares, abs=1e-5)


def test_a_score_is_the_same_to_the_bit_alone_in_a_block_and_for_a_late_user(tmp_path):
    model = shop()
    together = model.model.scores(model.histories)
    neorec.save_model(model, tmp_path / "model")
    late = neorec.load_model(tmp_path / "model").fold_in(model.data)
    for user in 0, 100, USERS:
        for each in model, late:
            assert (each.model.scores(each.histories[np.array([user])])[0] == together[user]).all()


def test_every_signal_is_tested_here_but_the_filter_which_needs_a_large_catalogue(monkeypatch):
    assert set(SIGNALS) - {type(x) for x in shop().model.signals.each} == {audiences.Filter}
    monkeypatch.setattr(audiences, "USUAL_CORE", 20)
    model = neorec.fit("blend", planted_tastes())
    assert audiences.Filter in {type(x) for x in model.model.signals.each}
    lists = model.recommend(k=3)
    assert (lists["user"].astype(int) % 4 == lists["movie"].astype(int) % 4).mean() > 0.9


def test_a_trend_is_counted_from_earlier_events_only():
    from_day = [(user, "hit", 50 + user / 100) for user in range(40)]
    rows = [(user, str(user % 7), user) for user in range(40)] + from_day
    data = Dataset.from_tables(pd.DataFrame(rows, columns=["user", "movie", "timestamp"]))
    [trend] = SIGNALS[-2].fitted(Training(data, Shared(data), True, 8, 0))
    [hit] = data.movies.positions(["hit"])
    assert not trend.shares[:, trend.ends.searchsorted(49, "right"), hit].any()
    assert (trend.shares[:, -1].argmax(axis=1) == hit).all()


@pytest.mark.parametrize(
    ("kind", "cited", "word"), [(order.Transitions, 0, "after"), (order.Precursors, 1, "before")]
)
def test_a_transition_is_told_in_the_direction_in_which_people_went(kind, cited, word):
    rows = [(user, movie, time) for user in range(5) for time, movie in enumerate("ab")]
    data = Dataset.from_tables(pd.DataFrame(rows, columns=["user", "movie", "timestamp"]))
    [signal] = kind.fitted(Training(data, Shared(data), True, 8, 0))
    pair = np.array([cited, 1 - cited], np.int32)
    assert (signal.cells(pair, 1 - pair) > 0).tolist() == [True, False]
    assert signal.words(None, 0, 1 - cited, cited).endswith(word)


def test_a_kind_of_event_is_not_told_as_another_that_its_name_holds():
    told = {
        "addtocart": "in your cart",
        "PAGE_VIEW": "you looked at it",
        "remove_from_cart": "your own remove from cart",
        "unsave": "your own unsave",
        "review": "your own review",
    }
    events = pd.Categorical(["buy", *told], ["buy", *told])
    data = Dataset.from_tables(pd.DataFrame({"user": 0, "movie": range(6), "event": events}))
    signals = audiences.Own.fitted(Training(data, Shared(data), False, 8, 0))
    assert [signal.part for signal in signals] == list(told.values())
