"""A warm object follows the graph: its movies, its rules and its runs, on any machine."""

import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import neorec
from neorec import InvalidInput, NotFound, Unavailable, disk
from neorec.database.scores import models
from neorec.graph import Graph
from neorec.serving import movies as kept
from neorec.serving import watcher
from neorec.serving.service import Service
from tests.datasets import planted_tastes
from tests.serving.rows import approximately, eventually, movies

IN_STOCK = {"where": ["inStock=true"]}
STORED = "MATCH ()-[:SCORE|SIMILAR]->(m) RETURN collect(DISTINCT m.inStock) AS stock"


@pytest.fixture
def shop(graph, monkeypatch):
    """Every third product is out of stock. Watchers look more often than they usually do."""
    monkeypatch.setattr(watcher, "PAUSE", 0.05)
    monkeypatch.setattr(kept, "SHORTEST_PAUSE", 0.05)
    graph.load(planted_tastes(users=24, movies=40, per_user=8))
    graph.session.run("MATCH (m:Movie) SET m.inStock = toInteger(m.movieId) % 3 > 0")
    return graph


def stock(graph, movie, value):
    graph.session.run(
        "MATCH (m:Movie {movieId: $id}) SET m.inStock = $x", {"id": movie, "x": value}
    )


def once(*arguments, **keywords):
    with neorec.connect() as graph:
        return graph.recommend(*arguments, **keywords)


def test_the_mappings_where_holds_for_stored_lists_and_live_answers(shop, monkeypatch):
    with neorec.connect(mapping=IN_STOCK) as ruled:
        ruled.score("ease", top=5)
        shop.session.run("MATCH (:User {userId: '2'})-[r:RATED]->() WITH r LIMIT 1 DELETE r")
        assert ruled.refresh()[0]["users"] == 1
    assert shop.session.run(STORED) == [{"stock": [True]}]
    with monkeypatch.context() as patch:
        patch.setattr(models, "load", None)  # The stored list is enough.
        stored = once("1", 5)
    assert len(stored) == 5
    for found in stored, shop.recommend("1", 30), shop.recommend(liked="1"), shop.similar("1", 30):
        assert found
        assert all(int(id) % 3 for id in movies(found))
    shop.session.run("MATCH (m:Movie) SET m.inStock = true")
    restocked = shop.saved_model("ease").recommend("1", 5)["movie"].tolist()
    assert movies(once("1", 5)) == restocked != movies(stored)


def test_a_mistyped_where_stops_a_run_before_it_writes(shop):
    with pytest.raises(InvalidInput, match="one property"):
        neorec.connect(mapping={"where": "inStock"})
    with neorec.connect(mapping={"where": "instock=true"}) as ruled:
        with pytest.raises(NotFound, match="They have: inStock"):
            ruled.score("ease")
        assert ruled.session.run(STORED) == [{"stock": []}]


def test_a_movie_that_sells_out_or_is_deleted_leaves_the_answers(shop):
    shop.score("ease")
    first, second, third = movies(shop.recommend("1", 3, **IN_STOCK))
    stock(shop, first, False)
    eventually(lambda: movies(shop.recommend("1", 2, **IN_STOCK)) == [second, third])
    shop.session.run("MATCH (m:Movie {movieId: $id}) DETACH DELETE m", {"id": second})
    assert movies(shop.recommend("1", 1, **IN_STOCK)) == [third]
    assert second not in movies(shop.recommend(liked=third, k=40))


def test_python_has_a_new_run_in_its_very_next_answer(shop):
    with neorec.connect() as other:
        for method in ("lplus", "lplus", "ease"):
            [run] = other.score(method)
            found = shop.recommend("1", 25)
            assert (found.run, found[0]["method"]) == (run["run"], method)
        other.unscore()
    with pytest.raises(NotFound, match="Nothing has been scored"):
        shop.recommend("1")


def test_a_second_home_gives_the_same_rows_and_keeps_only_the_current_model(
    shop, tmp_path, monkeypatch
):
    def in_the_service(run, *users):
        scored = service.service.present(None)[0]
        held = [user for user in ("2", "3") if user in scored.live.model.training.users.index]
        copies = [x.suffix[1:] for x in disk.home().glob("model-cache/*/neorec-*/")]
        found = service.recommend("1", 12).run, held, copies
        return found == (run, list(users), [scored.run["checksum"][:16]])

    monkeypatch.setenv("NEOREC_MODELS", str(tmp_path / "shared"))
    with neorec.connect(mapping=IN_STOCK) as ruled:
        ruled.score("lplus", top=2)
        expected = ruled.recommend("1", 12, variety=0.3)
    # One thread stays in the first home, as a job on another machine would.
    own = threading.local()
    elsewhere = ThreadPoolExecutor(1, initializer=setattr, initargs=(own, "home", disk.home()))
    monkeypatch.setattr(disk, "home", lambda: getattr(own, "home", tmp_path / "second"))
    session = neorec.connect().session
    with elsewhere, Graph(session, Service(session, waits=False)) as service:
        service.service.warm_up()
        assert service.recommend("1", 12, variety=0.3) == approximately(expected)
        [second] = elsewhere.submit(shop.score, "lplus", top=2).result()
        eventually(lambda: in_the_service(second["run"], "2", "3"))
        [restored] = elsewhere.submit(shop.rollback).result()
        eventually(lambda: in_the_service(restored["run"], "2", "3"))
        assert shop.session.run(STORED) == [{"stock": [True]}]
        before = weakref.ref(service.service.present(None)[0].live.model.training)
        elsewhere.submit(shop.forget, "2").result()
        eventually(lambda: in_the_service(restored["run"], "3"))
        eventually(lambda: before() is None, 10)
        assert len(list(tmp_path.glob("shared/*/*"))) == 1


def test_a_damaged_model_fails_only_what_the_stored_lists_cannot_answer(
    shop, monkeypatch, tmp_path
):
    monkeypatch.setenv("NEOREC_MODELS", "shared")
    shop.score("ease", top=3)
    next(Path("shared").rglob("*.npy")).write_bytes(b"")
    monkeypatch.setenv("NEOREC_HOME", str(tmp_path / "second"))
    assert shop.recommend("1", 3) == shop.recommend("1", 3) != []
    with pytest.raises(Unavailable, match="not the file that its run saved"):
        shop.recommend("1", 4)
