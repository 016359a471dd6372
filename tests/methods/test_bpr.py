import threading
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import neorec
from neorec import Dataset, NeorecError, parallel, progress
from neorec.evaluation import folds_of, measure
from neorec.methods.bpr import schedule, sgd, simd
from neorec.sources import read_test
from tests.datasets import all_scores, from_pairs, planted_tastes, random_graph

DATA = planted_tastes()


@pytest.fixture
def many_blocks(monkeypatch):
    monkeypatch.setattr(schedule, "RATINGS_PER_CELL", 1)
    monkeypatch.setattr(schedule, "MOST_BLOCKS", 3)


def drawn(data, epochs):
    """Every triple of these epochs, in the data's own positions."""
    grid = schedule.Grid.of(data.edges)
    cells = schedule.cells(grid, range(epochs), np.random.default_rng(0))
    triples = np.concatenate(
        [schedule.uniform_triples(grid, c.block, c.pair, c.seed) for c in cells]
    )
    movie_in = np.full(len(grid.occupied), -1)
    movie_in[grid.slot] = np.arange(len(grid.slot))
    return triples[:, 0], movie_in[triples[:, 1]], movie_in[triples[:, 2]]


@pytest.mark.parametrize("k", [1, 10, 16, 50, 64])
@pytest.mark.parametrize("count", [0, 1, 8, 21])
def test_updates_are_the_decks_gradients(k, count):
    rng = np.random.default_rng(k)
    users, movies, bias = rng.normal(size=(30, k)), rng.normal(size=(60, k)), rng.normal(size=60)
    factors = sgd.Factors(simd.padded(users), simd.padded(movies), bias.astype(np.float32))
    triples = np.column_stack([rng.permutation(30), rng.permutation(60).reshape(30, 2)])[:count]
    rate, alpha = 0.3, 0.05
    sgd.descend(factors, triples.astype(np.int32), rate, alpha)
    for u, i, j in triples:  # equations 8 to 17
        user = users[u].copy()
        f = expit(-(user @ (movies[i] - movies[j]) + bias[i] - bias[j]))
        users[u] -= rate * (-f * (movies[i] - movies[j]) + alpha * user)
        movies[i] -= rate * (-f * user + alpha * movies[i])
        movies[j] -= rate * (f * user + alpha * movies[j])
        bias[i] -= rate * (-f + alpha * bias[i])
        bias[j] -= rate * (f + alpha * bias[j])
    assert factors.users == pytest.approx(simd.padded(users), abs=1e-5)
    assert factors.movies == pytest.approx(simd.padded(movies), abs=1e-5)
    assert factors.bias == pytest.approx(bias, abs=1e-5)


def test_negatives_are_uniform_over_the_unwatched(many_blocks):
    data = random_graph(0, users=6, movies=17, density=0.3)
    user, watched, negative = drawn(data, 2500)
    seen = data.edges.toarray() > 0
    assert seen[user, watched].all()
    assert (negative >= 0).all()
    assert not seen[user, negative].any()
    for u in np.unique(user):
        counts = np.bincount(negative[user == u], minlength=17)[~seen[u]]
        assert counts == pytest.approx(counts.mean(), rel=0.15)


def test_with_nine_of_ten_seen_every_negative_is_the_tenth():
    _, _, negative = drawn(from_pairs(" ".join(f"a:{m}" for m in range(9)), movies="9"), 50)
    assert set(negative) == {9}


def test_weights_set_how_often_a_rating_is_drawn():
    data = from_pairs("a:1:1 a:2:2 a:3:5", movies="4 5 6").with_options(weight=True)
    _, watched, _ = drawn(data, 3000)
    assert np.bincount(watched) / len(watched) == pytest.approx([1 / 8, 2 / 8, 5 / 8], abs=0.03)


def test_a_user_who_has_seen_everything_gets_an_empty_list():
    model = neorec.fit("bpr", from_pairs("a:1 a:2"))
    assert model.recommend().empty
    assert model.fold_in(model.data).recommend().empty


@pytest.mark.parametrize("name", ["bpr", "ca-bpr"])
@pytest.mark.parametrize("regularization", [0, 0.01])
def test_divergence_is_a_clear_error(name, regularization):
    with pytest.raises(NeorecError, match=f"Lower {name}.learning_rate"):
        neorec.fit(name, DATA, learning_rate=1e6, regularization=regularization)


def test_one_seed_gives_one_result_on_any_number_of_threads(many_blocks, monkeypatch):
    def scores(threads, seed):
        monkeypatch.setattr(parallel, "threads", lambda: threads)
        return all_scores(neorec.fit("bpr", planted_tastes(), epochs=20, seed=seed))

    assert np.array_equal(scores(1, seed=0), scores(5, seed=0))
    assert not np.array_equal(scores(1, seed=0), scores(1, seed=1))


def test_an_interrupt_leaves_no_thread_waiting(many_blocks):
    cells = list(schedule.cells(schedule.Grid.of(DATA.edges), range(9), np.random.default_rng(0)))
    before, started = threading.active_count(), []

    def work(cell):
        started.append(cell)
        if cell is cells[4]:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        schedule.run(work, cells)
    assert len(started) < len(cells)
    assert threading.active_count() == before


@pytest.mark.parametrize("name", ["bpr", "ca-bpr"])
def test_progress_counts_the_epochs(name):
    steps = []
    with progress.shown_by(lambda description, total: nullcontext(steps.append)):
        neorec.fit(name, DATA, epochs=7)
    assert sum(steps) == 7


def test_scores_are_factors_plus_bias():
    model = neorec.fit("bpr", DATA).model
    expected = model.user_factors[[3, 1]] @ model.movie_factors.T + model.bias
    assert model.scores(DATA.histories[np.array([3, 1])]) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_a_movie_with_no_ratings_ranks_last_and_is_like_nothing(seed):
    model = neorec.fit("bpr", from_pairs("u1:m1 u2:m1 u2:m2", movies="m3"), seed=seed)
    assert list(model.recommend("u1")["movie"]) == ["m2", "m3"]
    assert model.similar("m3").empty
    assert "m3" not in set(model.similar("m1")["movie"])


@pytest.mark.parametrize("name", ["bpr", "ca-bpr"])
def test_a_folded_in_user_does_not_depend_on_the_others(name):
    model, frame = neorec.fit(name, DATA), DATA.to_frame()
    alone = model.fold_in(Dataset.from_tables(frame[frame["user"] == "7"]))
    together = model.fold_in(Dataset.from_tables(frame))
    own, among = (model.model.factors_of(x.histories) for x in (alone, together))
    assert np.array_equal(own[0], among[DATA.users.find(["7"])[0]])
    assert (alone.recommend(k=3)["movie"].astype(int) % 4 == 3).all()


def test_fold_in_follows_the_weights():
    model = neorec.fit("bpr", DATA, weight=True)
    for ratings, taste in (([5, 5, 0.5, 0.5], 0), ([0.5, 0.5, 5, 5], 1)):
        history = pd.DataFrame({"user": "you", "movie": [0, 4, 1, 5], "rating": ratings})
        best = model.fold_in(Dataset.from_tables(history)).recommend(k=1)["movie"][0]
        assert int(best) % 4 == taste


def test_quality_on_movielens_100k(real_data):
    folder = real_data("ml-100k")
    fold = next(folds_of(neorec.read(folder), test=read_test(folder / "ua.test")))
    retrained = measure(neorec.fit("bpr", fold.train), fold.held_out)
    assert retrained.means["agreement"] >= 0.935
    assert retrained.means["ndcg@10"] >= 0.28

    folded = []  # each tenth of the users, by a model that never saw them
    for tenth in range(10):
        new = np.arange(len(fold.train.users)) % 10 == tenth
        model = neorec.fit("bpr", fold.train.where(~new[fold.train.ratings.user]))
        histories, wanted = (x.where(new[x.ratings.user]) for x in (fold.train, fold.held_out))
        folded.append(measure(model.fold_in(histories), wanted).per_user["ndcg@10"])
    assert pd.concat(folded).mean() >= 0.95 * retrained.means["ndcg@10"]
