from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.linear_model import Ridge as ReferenceRidge

import neorec
from neorec import Dataset, parallel
from neorec.evaluation import measure
from neorec.methods.bpr import adaptive_sampler, features, sgd, simd
from neorec.methods.bpr.adaptive_sampler import AdaptiveSampler, Rankings
from neorec.sources import read_test
from tests.datasets import all_scores, from_pairs, planted_tastes

DATA = planted_tastes()
MOVIES = 30


def sampled(k, spread=0.3, candidates=1):
    """Factors, rankings and triples of 4 users who have each watched 2 movies, many times over."""
    rng = np.random.default_rng(0)
    users, movies = np.tile(rng.normal(size=(4, k)), (2000, 1)), rng.normal(size=(MOVIES, k))
    factors = sgd.Factors(simd.padded(users), simd.padded(movies), np.zeros(MOVIES, np.float32))
    edges = sparse.csr_array(np.tile(np.eye(4, MOVIES) + np.eye(4, MOVIES, 4), (2000, 1)))
    rankings = Rankings(movies, 0.01, rng)
    sampler = AdaptiveSampler(edges, rankings, spread, candidates)
    triples = np.concatenate([batch for _ in range(8) for batch in sampler.epoch(factors, rng)])
    return users, movies, rankings, triples


@pytest.mark.parametrize("k", [3, 40])
def test_the_sampler_draws_as_algorithm_2_says(k):
    users, movies, rankings, triples = sampled(k)
    joint = np.exp(stats.zscore(users))[:4, None] * np.exp(stats.zscore(movies))
    joint /= joint.sum(axis=2, keepdims=True)
    for u in range(4):
        category = joint[u, [u, u + 4]].mean(axis=0)
        rank = (-movies * np.sign(users[u])).argsort(axis=0).argsort(axis=0)
        expected = np.exp(-rank / (0.3 * MOVIES)) @ category
        expected[[u, u + 4]] = 0
        counts = np.bincount(triples[triples[:, 0] % 4 == u, 2], minlength=MOVIES)
        assert not counts[[u, u + 4]].any()
        assert counts / counts.sum() == pytest.approx(expected / expected.sum(), abs=0.006)
    popularity = np.mean([joint[u, m] for u in range(4) for m in (u, u + 4)], axis=0)
    assert rankings.popularity / rankings.popularity.sum() == pytest.approx(popularity, abs=0.006)


def test_more_candidates_give_harder_negatives():
    def hardness(candidates):
        users, movies, _, triples = sampled(3, candidates=candidates)
        return (users[triples[:, 0]] * movies[triples[:, 2]]).sum(axis=1).mean()

    assert hardness(1) < hardness(2) < hardness(6)


def test_only_a_category_that_has_changed_is_ranked_again():
    rng = np.random.default_rng(0)
    start = rng.normal(size=(200, 2))
    moved = start + rng.normal(size=(200, 2)) * [0.03, 1]
    rankings = Rankings(start, 0.01, rng)
    for _ in range(50):
        rankings.refresh(moved, rng)
    assert (
        list(rankings.lists[0]) == list(np.argsort(-start[:, 0])) != list(np.argsort(-moved[:, 0]))
    )
    assert list(rankings.lists[1]) == list(np.argsort(-moved[:, 1]))


def test_the_mapping_is_ridge_regression():
    rng = np.random.default_rng(0)
    known, targets = (rng.random((40, 7)) < 0.3).astype(float), rng.normal(size=(40, 3))
    reference = ReferenceRidge(alpha=2, fit_intercept=False).fit(known, targets)
    mapping = features.Ridge(sparse.csr_array(known), 2).mapping(targets)
    assert mapping == pytest.approx(reference.coef_.T, abs=1e-6)


def test_attributes_become_features():
    table = pd.DataFrame({"age": [20, 20, 50, None], "job": list("aaab"), "name": list("wxyz")})
    vocabulary = features.vocabulary_of(table)
    assert vocabulary == {"age": [20, 50], "job": ["a"]}
    others = pd.DataFrame({"age": ["7", "60", "old"], "job": ["a", "c", None]})
    expected = [[1, 1, 0, 1], [1, 0, 1, 0], [1, 0, 0, 0]]
    assert features.of_table(others, vocabulary).toarray().tolist() == expected


@pytest.mark.parametrize("sampler", [True, False])
@pytest.mark.parametrize("kind", ["genre", "tag", "director"])
def test_a_movie_that_nobody_rated_is_placed_by_its_links(kind, sampler):
    data, cold = replace(DATA, links={kind: DATA.links["genre"]}), np.arange(80) % 5 == 0
    hidden = cold[data.ratings.movie]

    def agreement(**switches):
        model = neorec.fit("ca-bpr", data.where(~hidden), sampler=sampler, **switches)
        return measure(model, data.where(hidden), among=cold).means["agreement"]

    assert agreement() > 0.8
    assert agreement(movie_content=False) == pytest.approx(0.5, abs=0.01)


def test_genres_can_be_left_out():
    without = neorec.fit("ca-bpr", DATA, genres=False, epochs=3)
    never = neorec.fit("ca-bpr", replace(DATA, links={}), epochs=3)
    assert np.array_equal(all_scores(without), all_scores(never))


def test_a_user_known_only_by_attributes_is_scored(tmp_path):
    stranger = DATA.users.find(["6"])[0]
    model = neorec.fit("ca-bpr", DATA.where(DATA.ratings.user != stranger))
    neorec.save_model(model, tmp_path / "model")
    people = pd.DataFrame({"user": ["6", "blank"], "occupation": ["job 2", None]})
    newcomers = Dataset.from_tables(pd.DataFrame({"user": [], "movie": []}), users=people)
    folded = neorec.load_model(tmp_path / "model").fold_in(newcomers)
    for table in (model.recommend("6", k=5), folded.recommend("6", k=5)):
        assert set(table["method"]) == {"ca-bpr"}
        assert (table["movie"].astype(int) % 4 == 2).all()
    assert set(folded.recommend("blank")["method"]) == {"popular"}
    unmapped = neorec.fit("ca-bpr", model.data, user_content=False)
    assert set(unmapped.recommend("6")["method"]) == {"popular"}


def test_one_seed_gives_one_result_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(adaptive_sampler, "RATINGS_PER_PIECE", 100)

    def scores(threads):
        monkeypatch.setattr(parallel, "threads", lambda: threads)
        return all_scores(neorec.fit("ca-bpr", planted_tastes(), epochs=5))

    assert np.array_equal(scores(1), scores(5))


@pytest.mark.parametrize("pairs", ["a:1", "a:1 a:2 b:1 b:2"])
@pytest.mark.parametrize("sampler", [True, False])
def test_training_ends_when_everything_has_been_seen(pairs, sampler):
    assert neorec.fit("ca-bpr", from_pairs(pairs), sampler=sampler).recommend().empty


def test_quality_on_movielens_100k(real_data):
    folder = real_data("ml-100k")
    data, test = neorec.read(folder), read_test(folder / "ua.test")
    ndcg = neorec.evaluate(data, ["bpr", "ca-bpr"], test=test).set_index("method")["ndcg@10"]
    assert ndcg["ca-bpr"] > ndcg["bpr"]
    assert neorec.evaluate(data, "ca-bpr", split="cold")["agreement"][0] > 0.6
