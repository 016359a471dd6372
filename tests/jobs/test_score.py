import gc
import json
import weakref
from dataclasses import dataclass

import numpy as np
import pytest

import neorec
from neorec import disk, machine, methods
from neorec.database.scores import lists as writer
from neorec.jobs import fits
from neorec.jobs import score as scoring
from neorec.linalg import dense
from neorec.methods.linear.rp3beta import Rp3Beta
from tests.datasets import planted_tastes
from tests.graph import snapshot
from tests.jobs.scoring import assert_from, score_runs, states, stored

DATA = planted_tastes(users=60, movies=40, per_user=10)


@pytest.fixture
def loaded(graph):
    graph.load(DATA)
    return graph


def test_plain_score_writes_the_default_methods_and_twice_leaves_one_list(loaded, cli):
    for _ in range(2):
        assert "Scored 60 users" in cli("score").stderr
    runs = {run["method"]: run for run in score_runs(loaded)}
    assert sorted(runs) == sorted(methods.DEFAULT_METHODS)
    assert len(score_runs(loaded)) == len(runs)
    for method in runs:
        assert_from(stored(loaded, method), neorec.fit(method, DATA))
        assert bool(stored(loaded, method, "SIMILAR")) == (method == "blend")
    for _, s in stored(loaded, "blend")["0"]:
        assert len(s["shares"]) == len(runs["blend"]["parts"]) > 1
        assert sum(s["shares"]) == pytest.approx(s["score"], abs=1e-4)


def test_options_reach_the_model_and_the_run(loaded, cli):
    options = ["--top", "4", "--no-genres", "--weight", "--min-rating", "2", "--variety", "0.5"]
    assert cli("score", "-m", "lplus", *options).returncode == 0
    model = neorec.fit("lplus", DATA, genres=False, weight=True, min_rating=2).with_variety(0.5)
    assert_from(stored(loaded, "lplus"), model, 4)
    assert_from(stored(loaded, "lplus"), loaded.saved_model("lplus"), 4)
    [run] = score_runs(loaded)
    assert json.loads(run["options"]) == {"genres": False, "weight": True, "min_rating": 2}
    assert json.loads(run["notes"])["variety"] == 0.5


def test_only_the_properties_that_the_methods_need_are_exported(loaded):
    loaded.score("lplus")
    ratings = loaded.saved_model("lplus").data.ratings
    assert ratings.disliked.any()  # or a disliked movie could be given as a reason
    assert ratings.timestamp is None


def test_neighbours_written_earlier_are_renewed_with_their_method(loaded):
    loaded.score("lplus")
    [_, run] = loaded.score(["popular", "lplus"])
    assert stored(loaded, "lplus", "SIMILAR")["0"][0][1]["run"] == run["run"]


def test_a_failed_fit_changes_nothing(loaded, cli):
    loaded.score(["lplus", "bpr"])
    before = snapshot(loaded)
    ended = cli("score", "-m", "lplus", "-m", "bpr", "--set", "bpr.learning_rate=1e6")
    assert ended.returncode == 1
    assert "learning_rate" in ended.stderr
    assert snapshot(loaded) == before
    assert loaded.saved_model("bpr") is not None
    assert len(list(disk.home().glob("models/*/*/*"))) == 2


def test_it_says_which_solver_it_takes(loaded, cli):
    assert cli("score", "-m", "lplus,commute").stderr.count("L+ solver: dense") == 1
    with machine.memory_limited(1000):
        assert "L+ solver: sparse" in cli("score", "-m", "lplus").stderr


def test_a_method_past_its_limit_is_refused_before_any_fit(loaded, cli, monkeypatch):
    monkeypatch.setattr(fits, "fit", None)
    with machine.memory_limited(1000):
        assert "work at any size" in cli("score", "-m", "popular,ease").stderr


def test_more_ratings_than_memory_holds_are_refused_before_the_export(loaded, cli, monkeypatch):
    monkeypatch.setattr(scoring, "export", None)
    monkeypatch.setattr(machine, "total_memory", lambda: 100 * scoring.BYTES_PER_RATING)
    assert "this machine can score 100." in cli("score").stderr


def test_no_two_large_matrices_are_held_at_once(loaded, monkeypatch):
    monkeypatch.setattr("neorec.linalg.pseudoinverse.LARGEST_SAVED", 100)
    matrices, invert, write, written = {}, dense.invert, writer.write, []

    def alive():
        return {name for name, matrix in matrices.items() if matrix() is not None}

    def invert_alone(matrix):
        assert alive() <= {matrix.dtype.name}  # blend's search compares two small ones
        matrices[matrix.dtype.name] = weakref.ref(matrix)
        return invert(matrix)

    def write_and_look(session, run, method, *rest):
        written.append((method, alive()))
        return write(session, run, method, *rest)

    monkeypatch.setattr(dense, "invert", invert_alone)
    monkeypatch.setattr(writer, "write", write_and_look)
    gc.disable()
    try:
        runs = loaded.score(["lplus", "blend", "bpr"])
    finally:
        gc.enable()
    assert [run["method"] for run in runs] == ["lplus", "blend", "bpr"]
    assert [method for method, _ in written] == ["lplus", "lplus", "blend", "bpr"]
    assert written[-2:] == [("blend", set()), ("bpr", set())]
    assert_from(stored(loaded, "lplus"), neorec.fit("lplus", DATA))


def test_a_method_of_ones_own_is_scored(loaded):
    @dataclass(frozen=True)
    class Own(Rp3Beta):
        name = "own"

    loaded.score(Own())
    assert_from(stored(loaded, "own"), neorec.fit(Own(), DATA))


def test_a_default_method_that_does_not_fit_in_memory_is_skipped(loaded, cli, monkeypatch):
    def fit(method, data, **options):
        if method.name in ("blend", "commute"):
            machine.require_memory(1e18, method.name, "Use another method.")
        return neorec.fit(method, data, **options)

    monkeypatch.setattr(fits, "fit", fit)
    assert cli("score", "-m", "lplus", "-m", "commute").returncode == 1
    assert score_runs(loaded) == []
    assert "Skipped blend" in cli("score").stderr
    assert states(loaded) == {"graph": "loaded", "bpr": "scored", "lplus": "scored"}
    assert stored(loaded, "lplus", "SIMILAR")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "neorec load"),
        (["-m", "magic"], "no method 'magic'"),
        (["--top", "0"], "--top must be"),
        (["--changed"], "nothing has been scored"),
        (["--changed", "--top", "5"], "takes only -m"),
    ],
)
def test_a_mistake_gets_one_line(graph, cli, arguments, message):
    ended = cli("score", *arguments)
    assert ended.returncode == 1
    assert message in ended.stderr.splitlines()[-1]
    assert snapshot(graph) == ([], [])


def test_a_mapped_graph_with_integer_keys_is_scored_in_place(loaded):
    loaded.score("lplus")
    of_movies = stored(loaded, "lplus")
    loaded.session.run(
        "UNWIND $pairs AS pair MERGE (c:`Cus tomer` {id: pair[0]}) MERGE (p:Product {sku: pair[1]})"
        " CREATE (c)-[:BOUGHT]->(p)",
        {"pairs": DATA.to_frame()[["user", "movie"]].astype(int).to_numpy().tolist()},
    )
    mapping = {"user": "Cus tomer", "user_key": "id", "movie": "Product", "movie_key": "sku"}
    with neorec.connect(mapping=mapping | {"rated": "BOUGHT"}) as shop:
        shop.score("lplus")
        shop.score("lplus", top=5)
        lists = {user: x for user, x in stored(shop, "lplus").items() if user != "None"}
        assert_from(lists, neorec.fit("lplus", shop.export()), 5)
        assert isinstance(lists["0"][0][1]["because"][0], int)
        shop.session.run("MATCH (:`Cus tomer` {id: 3})-[b:BOUGHT]->() WITH b LIMIT 1 DELETE b")
        assert shop.refresh()[0]["users"] == 1
    assert stored(loaded, "lplus").items() >= of_movies.items()
    assert states(loaded)["lplus"] == "scored"
    assert loaded.saved_model("lplus") is not None


def test_ml_100k_scores_match_the_dense_pseudoinverse(graph, real_data):
    data = neorec.read(real_data("ml-100k"))
    graph.load(data)
    graph.score(["lplus", "commute"])

    edges = graph.session.run(
        "MATCH (a)-[:RATED|IN_GENRE]->(b) RETURN"
        " collect(labels(a)[0] + coalesce(a.userId, a.movieId)) AS a,"
        " collect(labels(b)[0] + coalesce(b.movieId, b.name)) AS b"
    )[0]
    names, ends = np.unique([edges["a"], edges["b"]], return_inverse=True)
    node = {name: i for i, name in enumerate(names)}
    adjacency = np.zeros((len(names), len(names)))
    adjacency[tuple(ends.reshape(2, -1))] = 1
    adjacency += adjacency.T
    degree = adjacency.sum(axis=1)
    plus = np.linalg.pinv(np.diag(degree) - adjacency, rtol=1e-10, hermitian=True)
    diagonal = np.diag(plus)
    commute = -degree.sum() * (diagonal[:, None] + diagonal - 2 * plus)
    is_movie = np.char.startswith(names, "Movie")

    for method, exact in ("lplus", plus), ("commute", commute):
        lists = stored(graph, method)
        assert len(lists) == 943
        for user, entries in lists.items():
            u, movies = node[f"User{user}"], [node[f"Movie{movie}"] for movie, _ in entries]
            scores = [s["score"] for _, s in entries]
            assert not adjacency[u, movies].any()
            np.testing.assert_allclose(scores, exact[u, movies], rtol=1e-6)
            best = -np.sort(-exact[u, is_movie & (adjacency[u] == 0)])[:20]
            np.testing.assert_allclose(scores, best, rtol=1e-6)

    model = graph.saved_model("lplus")
    for user, entries in list(stored(graph, "lplus").items())[::50]:
        movie, s = entries[0]
        u, m = node[f"User{user}"], node[f"Movie{movie}"]
        reasons = [node[f"Movie{reason}"] for reason in s["because"]]
        assert s["contributions"] == pytest.approx(plus[reasons, m] / degree[u], rel=1e-6)
        rows = model.explain(user, movie).groupby("kind")["contribution"].sum()
        assert rows["constant"] == pytest.approx(-1 / (len(names) * degree[u]), rel=1e-6)
        assert rows.sum() == pytest.approx(s["score"], rel=1e-6)
