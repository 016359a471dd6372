"""Each deterministic method against its dense oracle, on weighted and disconnected graphs too."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import neorec
from neorec import machine
from neorec.data.dataset import Dataset
from neorec.methods import METHODS
from tests import oracles
from tests.datasets import all_scores, from_pairs, planted_tastes, random_graph

WALKS = ["lplus", "cos-lplus", "commute", "one-way", "return"]


def test_every_deterministic_method_has_an_oracle():
    elsewhere = {"order", "laplacian-filter"}  # in test_order_and_filter.py
    assert METHODS.keys() - oracles.ORACLES.keys() - elsewhere == {"bpr", "ca-bpr", "blend"}


@pytest.mark.parametrize("name", oracles.ORACLES)
@given(
    seed=st.integers(0, 10**6),
    shape=st.sampled_from([(12, 7), (5, 16), (1, 3), (4, 1)]),
    density=st.sampled_from([0.1, 0.4]),
    weight=st.booleans(),
    genres=st.booleans(),
    min_rating=st.sampled_from([None, 2]),
)
def test_scores_match_the_oracle(name, seed, shape, density, **options):
    data = random_graph(seed, *shape, density).with_options(**options)
    if not data.edges.nnz:
        with pytest.raises(neorec.NeorecError, match="no ratings to learn from"):
            neorec.fit(name, data)
        return
    oracle, parameters = oracles.ORACLES[name]
    tolerance = 1e-4 if name == "ease" else 1e-9  # EASE works in float32
    expected = pytest.approx(oracle(data, **parameters), rel=tolerance, abs=tolerance)
    assert all_scores(neorec.fit(name, data, **parameters)) == expected


def richer_graph(seed, users, movies, friendships):
    """Data with three kinds of event, repeats, genres and friends; and its adjacency matrix."""
    rng = np.random.default_rng(seed)
    ends = [rng.integers(n, size=users + movies) for n in (users, movies, 3)]
    events = pd.DataFrame(dict(zip(["user", "movie", "event"], ends, strict=True)))
    events.loc[0, "event"] = 0
    friends = pd.DataFrame(rng.integers(users, size=(friendships, 2)), columns=["user", "friend"])
    data = Dataset.from_tables(
        events.assign(event=pd.Categorical.from_codes(events["event"], ["buy", "cart", "view"])),
        pd.DataFrame({"movie": range(movies)}),
        pd.DataFrame({"user": range(users)}),
        {"genre": pd.DataFrame({"movie": [0, 1], "name": "Drama"})},
        friends=friends,
    )
    A = np.zeros((movies + users + 1,) * 2)
    for user, movie, _ in events.drop_duplicates().to_numpy():
        A[movies + user, movie] += 1
    A[-1, :2] = 1
    A += A.T
    for one, other in movies + friends[friends["user"] != friends["friend"]].to_numpy():
        A[one, other] = A[other, one] = 1
    return data, A


@pytest.mark.parametrize("name", [*WALKS, "pca-commute", "katz", "dijkstra"])
@pytest.mark.parametrize("shape", [(9, 4, 0), (4, 9, 0), (9, 4, 5), (6, 9, 3), (9, 9, 2)])
def test_walks_are_exact_with_friends_and_several_kinds_of_event(name, shape, monkeypatch):
    data, A = richer_graph(sum(shape), *shape)
    monkeypatch.setattr(oracles, "adjacency", lambda _: A)
    oracle, parameters = oracles.ORACLES[name]
    expected, model = oracle(data, **parameters), neorec.fit(name, data, **parameters)
    assert all_scores(model) == pytest.approx(expected, abs=1e-9)
    if model.model.takes_histories:  # The same people as newcomers, from their histories alone.
        known = model.model.knows(model.histories)
        assert all_scores(model.fold_in(data))[known] == pytest.approx(expected[known], abs=1e-9)


def test_friends_have_an_exact_share_with_either_solver():
    data, A = richer_graph(3, 8, 5, 20)
    expected, friends = oracles.pinv(A), slice(5, 13)
    table = neorec.fit("lplus", data).explain("0", "3").set_index("part")["contribution"]
    assert table["friends"] == pytest.approx(A[5, friends] @ expected[friends, 3] / A[5].sum())
    assert table.iloc[-1] == pytest.approx(-1 / (len(A) * A[5].sum()))
    with machine.memory_limited(100):
        model = neorec.fit("lplus", data)
    assert all_scores(model) == pytest.approx(expected[friends, :5], abs=1e-4)


def test_pca_commute_keeps_the_leading_axes():
    data = planted_tastes(users=260)
    expected = oracles.ORACLES["pca-commute"][0](data, axes=7)
    assert all_scores(neorec.fit("pca-commute", data, axes=7)) == pytest.approx(expected, abs=1e-5)


def test_rp3beta_keeps_the_strongest_neighbours():
    data = planted_tastes().with_options(weight=True)
    expected = oracles.rp3beta(data, 0.5, 5)
    assert all_scores(neorec.fit("rp3beta", data, neighbours=5)) == pytest.approx(expected)


@pytest.mark.parametrize("name", WALKS)
@pytest.mark.parametrize("shape", [(30, 12), (12, 30)])
def test_the_sparse_solver_gives_the_same_scores(name, shape, monkeypatch):
    monkeypatch.setattr(machine, "available_memory", lambda: 100)
    data = random_graph(1, *shape, density=0.12)
    model = neorec.fit(name, data)
    assert model.notes["solver"] == "sparse"
    assert all_scores(model) == pytest.approx(oracles.ORACLES[name][0](data), rel=1e-3, abs=1e-4)


def test_the_sparse_solver_finds_the_same_principal_axes():
    expected = all_scores(neorec.fit("pca-commute", planted_tastes(users=400), axes=5))
    with machine.memory_limited(100):
        found = all_scores(neorec.fit("pca-commute", planted_tastes(users=400), axes=5))
    assert found == pytest.approx(expected, rel=1e-5)


def test_too_many_weighted_searches_are_refused(monkeypatch):
    monkeypatch.setattr("neorec.methods.walks.dijkstra.MOST_WEIGHTED", 100)
    neorec.fit("dijkstra", planted_tastes())
    with pytest.raises(neorec.NeorecError, match="Leave out `weight`"):
        neorec.fit("dijkstra", planted_tastes(), weight=True)


@pytest.mark.parametrize("name", ["katz", "ease"])
def test_a_method_that_cannot_fit_names_those_that_can(name, monkeypatch):
    monkeypatch.setattr(machine, "available_memory", lambda: 100)
    with pytest.raises(neorec.NeorecError, match=r"memory.*work at any size: blend"):
        neorec.fit(name, planted_tastes())


@pytest.mark.parametrize("shape", [(30, 12), (12, 30)])
def test_lplus_splits_into_the_users_movies_and_one_constant(shape):
    data = random_graph(5, *shape, density=0.5).with_options(weight=True)
    A = oracles.adjacency(data)
    expected, user = oracles.pinv(A), len(data.movies)
    table = neorec.fit("lplus", data).explain(data.users[0], data.movies[3])
    movies = data.movies.positions(table["movie"][:-1])
    shares = A[user, movies] * expected[movies, 3] / A[user].sum()
    assert list(table["contribution"]) == pytest.approx([*shares, -1 / (len(A) * A[user].sum())])


@pytest.mark.parametrize("name", WALKS)
def test_a_movie_with_no_edge_is_out_of_reach(name):
    model = neorec.fit(name, from_pairs("u1:m1 u2:m1 u2:m2", movies="m3"))
    assert list(model.recommend("u1")["movie"]) == ["m2"]
    with pytest.raises(neorec.NeorecError, match="no path"):
        model.explain("u1", "m3")
