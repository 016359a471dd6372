from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from neorec.errors import NeorecError
from neorec.evaluation import measure
from neorec.methods.method import Method
from neorec.methods.model import Model
from neorec.recommenders.fitted import FittedModel
from tests.datasets import from_pairs, random_graph

OUT_OF_REACH = -np.inf


@dataclass(frozen=True)
class Given(Method):
    name = "given"

    def fit(self, data, shared):
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Table(Model):
    table: np.ndarray

    def scores(self, histories):
        return self.table[histories.row]


def given_scores(data, scores):
    return FittedModel(Table(scores), data, "given", Given())


def one_user(scores, held_out, **options):
    """The means for a user who has seen `a`, given the scores of a, b, c..."""
    data = from_pairs("u:a:5 v:a:3", movies=" ".join("abcdefghijklmnop"[: len(scores)]))
    model = given_scores(data, np.array([scores] * 2, float))
    return measure(model, from_pairs(held_out), **options).means


def test_one_relevant_movie_at_rank_one():
    found = one_user(range(15, 0, -1), "u:b")
    assert found["precision@10"] == pytest.approx(0.1)
    assert [found[name] for name in ("recall@10", "ndcg@10", "map", "agreement")] == [1] * 4


def test_one_relevant_movie_at_rank_two():
    assert one_user(range(15, 0, -1), "u:c")["ndcg@10"] == pytest.approx(0.6309, abs=5e-5)


@pytest.mark.parametrize("score", [3.0, OUT_OF_REACH])
def test_equal_scores_give_no_id_an_advantage(score):
    first, last = (one_user([score] * 15, pair) for pair in ("u:b", "u:o"))
    assert first == pytest.approx(last, nan_ok=True)
    assert first["agreement"] == 0.5
    assert first["recall@10"] == pytest.approx(10 / 14)


def test_a_movie_out_of_reach_ranks_last_and_is_in_no_list():
    found = one_user([9, -1e300, 0, OUT_OF_REACH], "u:d")
    assert (found["agreement"], found["map"]) == pytest.approx((0, 1 / 3))
    assert found["coverage"] == 2 / 4


@given(st.lists(st.sampled_from([OUT_OF_REACH, 0, 1]), min_size=5, max_size=5), st.integers(1, 4))
def test_ties_are_the_mean_over_every_order(scores, n_relevant):
    order = np.array(list(permutations(range(5))))
    ranked = np.take_along_axis(order, np.argsort(-np.array(scores)[order], kind="stable"), 1)
    hit, rank = ranked < n_relevant, np.arange(1, 6)
    discount = 1 / np.log2(rank[:2] + 1)
    expected = {
        "agreement": (~hit * hit.cumsum(1)).sum(1) / (n_relevant * (5 - n_relevant)),
        "map": (hit * hit.cumsum(1) / rank).sum(1) / n_relevant,
        "ndcg@2": hit[:, :2] @ discount / discount[:n_relevant].sum(),
        "recall@2": hit[:, :2].sum(1) / n_relevant,
        "precision@2": hit[:, :2].mean(1),
    }
    held_out = " ".join(f"u:{movie}" for movie in "bcde"[:n_relevant])
    found = one_user([1, *scores], held_out, cutoffs=[2])
    for name, values in expected.items():
        assert found[name] == pytest.approx(values.mean()), name


@pytest.mark.parametrize("movies", [40, 600], ids=["few held out", "many held out"])
@pytest.mark.parametrize("ties", [False, True])
def test_metrics_match_scikit_learn(movies, ties):
    rng = np.random.default_rng(movies)
    data = random_graph(1, users=20, movies=movies, density=0.5)
    hidden = rng.random(len(data.ratings)) < 0.5
    train, test = data.where(~hidden), data.where(hidden)
    table = rng.normal(size=(20, movies)).round(0 if ties else 15)
    found = measure(given_scores(train, table), test, cutoffs=[3, 1000]).per_user
    assert len(found) == 20
    for user, row in enumerate(found.to_dict("records")):
        unseen = train.edges.toarray()[user] == 0
        truth, scores = test.edges.toarray()[user, unseen], table[user, unseen]
        assert row["agreement"] == pytest.approx(metrics.roc_auc_score(truth, scores))
        for k in (3, 1000):
            assert row[f"ndcg@{k}"] == pytest.approx(metrics.ndcg_score([truth], [scores], k=k))
        if not ties:  # scikit-learn puts a tie at its last rank
            top = scores >= np.sort(scores)[-3]
            assert row["map"] == pytest.approx(metrics.average_precision_score(truth, scores))
            assert row["recall@3"] == pytest.approx(metrics.recall_score(truth, top))
            assert row["precision@3"] == pytest.approx(metrics.precision_score(truth, top))


def test_coverage_and_popularity_share_the_places_at_a_tie():
    data = from_pairs("u:a v:a w:a w:b w:c x:b", movies="d")
    model = given_scores(data, np.array([[9.0, 2, 1, 1]] * 4))
    found = measure(model, from_pairs("u:d v:d"), cutoffs=[2]).means
    assert found["coverage"] == pytest.approx((0 + 1 + 0.75 + 0.75) / 4)
    assert found["popularity"] == pytest.approx((2 / 4 + 0.5 * 1 / 4) / 2)


def test_a_disliked_movie_is_a_miss_when_only_likes_count():
    assert one_user([0, 3, 2, 1], "u:b:1 u:c:5")["agreement"] == 1
    assert one_user([0, 3, 2, 1], "u:b:1 u:c:5", relevant="liked")["agreement"] == 0.5


def test_ranking_among_some_movies_ignores_the_rest():
    among = np.array([True, False, True, True])
    found = one_user([9, 3, 2, OUT_OF_REACH], "u:d", among=among)
    assert (found["agreement"], found["map"]) == pytest.approx((0, 0.5))


def test_agreement_is_undefined_when_every_unseen_movie_is_relevant():
    found = one_user([0, 1], "u:b")
    assert np.isnan(found["agreement"])
    assert found["ndcg@10"] == 1


@pytest.mark.parametrize(
    ("scores", "held_out", "options", "message"),
    [
        ([0, 1, 2], "u:a u:b", {}, "fitted on some"),
        ([0, 1, np.nan], "u:b", {}, "not a number"),
        ([0, 1, 2], "u:b", {"relevant": "liked"}, "no stars"),
        ([0, 1, 2], "u:b:1", {"relevant": "liked"}, "No liked movie"),
        ([0, 1, 2], "u:b", {"relevant": "loved"}, "'watched' or 'liked'"),
        ([0, 1, 2], "u:b", {"cutoffs": [0]}, "at least 1"),
        ([0, 1, 2], "z:b", {}, "Check the ids"),
    ],
)
def test_what_cannot_be_measured_is_refused(scores, held_out, options, message):
    with pytest.raises(NeorecError, match=message):
        one_user(scores, held_out, **options)
