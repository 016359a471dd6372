"""An erased person is in no file of the home, and in no node."""

import pandas as pd
import pytest

import neorec
from neorec import Dataset, NotFound, Unavailable, disk
from neorec.artifacts.store import ModelStore
from tests.datasets import planted_tastes
from tests.graph import snapshot
from tests.jobs.scoring import assert_from, rate, states, stored

PERSON = "the-one-to-erase"
RATINGS = (
    planted_tastes(users=24, movies=30, per_user=6).to_frame().replace({"user": {"5": PERSON}})
)
USERS = pd.DataFrame({"user": RATINGS["user"].unique(), "age": range(20, 44)})
FRIENDS = pd.DataFrame({"user": ["1", "1"], "friend": [PERSON, "2"]})
METHODS = ["lplus", neorec.Recommender("ca-bpr", "ca-bpr", {"epochs": 3})]


def traces(graph):
    """The saved models that hold the person, and the nodes and relationships that name them."""
    folders = {file.parent for file in disk.home().rglob("model.json")}
    holding = [x for x in folders if PERSON in repr(list(neorec.load_model(x).data.users[:]))]
    files = [x for x in disk.home().rglob("*") if x.is_file() and PERSON.encode() in x.read_bytes()]
    return len(holding), bool(files or holding), PERSON in repr(snapshot(graph))


@pytest.fixture
def twice(graph, request, monkeypatch):
    """Scored twice, so that there are models for a rollback too."""
    if getattr(request, "param", None) == "a store":
        monkeypatch.setenv("NEOREC_MODELS", str(disk.home() / "store"))
    graph.load(Dataset.from_tables(RATINGS, users=USERS, friends=FRIENDS))
    graph.score(METHODS, top=3, variety=0.3)
    graph.score(METHODS, top=4)
    assert traces(graph)[0] >= 4
    return graph


@pytest.mark.parametrize("twice", ["the home", "a store"], indirect=True)
def test_forget_leaves_no_trace_and_everything_else_working(twice, cli):
    others = stored(twice, "lplus")
    del others[PERSON]
    assert cli("forget", PERSON).returncode == 1  # Nobody confirms.
    assert "Users deleted: 1. Saved models that held one: 4." in cli("forget", PERSON, "-y").stderr
    assert traces(twice) == (0, False, False)
    assert stored(twice, "lplus") == others
    for method in METHODS:
        fresh = neorec.fit(method, twice.export())
        kept = twice.saved_model(fresh.name).recommend()
        pd.testing.assert_frame_equal(kept, fresh.recommend())
    twice.rollback()
    assert_from(stored(twice, "lplus"), neorec.fit("lplus", twice.export()).with_variety(0.3), 3)
    assert traces(twice) == (0, False, False)
    with pytest.raises(NotFound, match=PERSON):
        twice.forget(PERSON)


def test_forget_takes_the_tags_that_nobody_else_gave(graph):
    tags = pd.DataFrame(
        [
            (PERSON, "1", f"seen by {PERSON}", 1),
            (PERSON, "1", "funny", 1),
            (PERSON, "2", "funny", 1),
            ("1", "2", "funny", 2),
            (PERSON, "3", "funny", 1),
            ("no user of the graph", "3", "funny", 2),
        ],
        columns=["user", "movie", "name", "timestamp"],
    )
    graph.load(Dataset.from_tables(RATINGS, links={"tag": tags}))
    graph.score("lplus", top=3)
    graph.score("lplus", top=3)
    assert graph.forget(PERSON) == {"users": 1, "models": 2}
    assert traces(graph) == (0, False, False)
    for data in graph.export(), graph.saved_model("lplus").training:
        assert list(data.links["tag"].names[:]) == ["funny"]
        assert list(data.movies[data.links["tag"].matrix.nonzero()[0]]) == ["2", "3"]
    graph.session.run("MATCH (:Movie {movieId: '3'})-[tagged:TAGGED]->() DELETE tagged")
    graph.score("lplus", top=3)
    graph.forget("1")
    assert graph.export().links == graph.saved_model("lplus").training.links == {}


@pytest.mark.parametrize("how", ["forget", "delete and score"])
def test_models_under_another_user_key_lose_the_person_too(graph, how):
    graph.load(RATINGS)
    graph.session.run("MATCH (u:User) SET u.email = u.userId + '@example.org'")
    graph.score(neorec.Recommender("mail", "lplus", graph={"user_key": "email"}), top=3)
    with neorec.connect(mapping={"user_key": "email"}) as other:
        other.score("ease", top=3)
    if how == "forget":
        assert graph.forget(PERSON) == {"users": 1, "models": 2}
    else:
        graph.session.run("MATCH (u:User {userId: $id}) DETACH DELETE u", {"id": PERSON})
        graph.score("popular", top=3)
    assert traces(graph) == (0, False, False)
    assert [len(graph.saved_model(name).data.users) for name in ("mail", "ease")] == [23, 23]


def test_a_deleted_user_goes_with_the_next_full_run_of_any_method(twice):
    rate(twice, PERSON, "29")
    twice.refresh()
    twice.session.run("MATCH (u:User {userId: $id}) DETACH DELETE u", {"id": PERSON})
    twice.refresh()
    twice.score("lplus")
    assert traces(twice) == (0, False, False)
    assert set(states(twice).values()) == {"loaded", "scored"}


def test_forget_finds_someone_whose_node_is_gone_already(twice):
    twice.session.run("MATCH (u:User {userId: $id}) DETACH DELETE u", {"id": PERSON})
    assert twice.forget(PERSON) == {"users": 0, "models": 4}


@pytest.mark.parametrize("twice", ["a store"], indirect=True)
def test_a_rerun_finishes_a_forget_that_could_not_reach_the_store(twice, monkeypatch):
    def refuse(*arguments):
        raise Unavailable("The store is away.")

    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(ModelStore, "put", refuse)
        twice.forget(PERSON)
    assert twice.forget(PERSON) == {"users": 1, "models": 4}
    assert traces(twice) == (0, False, False)
