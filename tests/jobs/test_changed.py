import shutil

import pytest

import neorec
from neorec import NeorecError, disk
from neorec.database.scores import lists as writer
from tests.datasets import planted_tastes
from tests.jobs.scoring import assert_from, rate, states, stored

DATA = planted_tastes(users=40, movies=40, per_user=8)
OWN = "MATCH (u:User {userId: '0'})-[r:RATED]->(m) "
UNSEEN = " MATCH (other:Movie) WHERE NOT (u)-[:RATED]->(other) WITH * LIMIT 1 "
CHANGES = {
    "added": f"{OWN}{UNSEEN} CREATE (u)-[:RATED {{rating: 5.0}}]->(other)",
    "added without stars": f"{OWN}{UNSEEN} CREATE (u)-[:RATED]->(other)",
    "deleted": f"{OWN} WITH r LIMIT 1 DELETE r",
    "all deleted": f"{OWN} DELETE r",
    "re-rated": f"{OWN} WITH r LIMIT 1 SET r.rating = r.rating - 0.5",
    "rated again": f"{OWN} WITH r LIMIT 1 SET r.timestamp = r.timestamp + 1",
    "moved": f"{OWN}{UNSEEN} CREATE (u)-[s:RATED]->(other) SET s = properties(r) DELETE r",
    "stars swapped": (
        f"{OWN} MATCH (u)-[s:RATED]->() WHERE s.rating <> r.rating"
        " WITH r, s, r.rating AS x, s.rating AS y LIMIT 1 SET r.rating = y, s.rating = x"
    ),
}


@pytest.fixture
def scored(graph):
    graph.load(DATA)
    graph.score("lplus")
    return graph


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_made_in_cypher_refreshes_that_user_alone(scored, change):
    before = stored(scored, "lplus")
    scored.session.run(CHANGES[change])
    assert [(row["state"], row["changed"]) for row in scored.status()[1:]] == [("stale", 1)]

    [row] = scored.refresh()
    assert (row["users"], row["due"]) == (1, None)
    after = stored(scored, "lplus")
    own = {"0": after.pop("0")} if "0" in after else {}
    assert_from(own, scored.saved_model("lplus").fold_in(scored.export("0")))
    assert after == {user: entries for user, entries in before.items() if user != "0"}
    assert states(scored)["lplus"] == "scored"
    assert scored.refresh()[0]["users"] == 0


def test_a_new_user_gets_a_list_from_every_default_method(graph, cli):
    graph.load(DATA)
    graph.score(top=5)
    users = "MATCH (u:User) RETURN u ORDER BY u.userId"
    for movie in "0", "4", "8":
        rate(graph, "new", movie)
    graph.session.run("MATCH (u:User {userId: '1'}) DETACH DELETE u")
    nodes = graph.session.run(users)
    assert cli("score", "--changed").stderr.count("refreshed 1 user") == 4
    for method in "blend", "lplus", "commute", "bpr":
        model = graph.saved_model(method).fold_in(graph.export("new"))
        assert_from({"new": stored(graph, method)["new"]}, model, 5)
        assert states(graph)[method] == "scored"
    assert graph.session.run(users) == nodes


def test_methods_are_refreshed_independently(graph):
    graph.load(DATA)
    graph.score(["lplus", "commute"], variety=0.5)
    rate(graph, "new", "1")
    graph.refresh("lplus")
    assert states(graph) == {"graph": "loaded", "commute": "stale", "lplus": "scored"}
    model = neorec.fit("lplus", DATA).with_variety(0.5).fold_in(graph.export("new"))
    assert_from({"new": stored(graph, "lplus")["new"]}, model)


def test_a_deleted_movie_leaves_no_gap_in_a_refreshed_list(scored):
    movie, _ = stored(scored, "lplus")["0"][0]
    scored.session.run("MATCH (m:Movie {movieId: $id}) DETACH DELETE m", {"id": movie})
    scored.session.run(CHANGES["re-rated"])
    scored.refresh()
    assert [s["rank"] for _, s in stored(scored, "lplus")["0"]] == list(range(1, 21))


def test_a_full_run_is_due_after_many_changes_or_a_new_movie(scored, cli):
    rate(scored, "0", "premiere")
    assert "A full run is due: the graph has new movies" in cli("score", "--changed").stderr
    assert states(scored)["lplus"] == "stale"
    scored.score("lplus")
    for users, due in (range(5), False), (range(5, 10), True):
        for user in users:
            rate(scored, str(user), "39", 0.5)
        assert ("A full run is due" in cli("score", "--changed").stderr) == due


def test_a_refresh_that_stops_is_finished_even_if_the_change_is_undone(scored, monkeypatch):
    before, write = stored(scored, "lplus")["0"], writer.write
    rate(scored, "0", before[0][0])

    def write_and_stop(*arguments):
        write(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writer, "write", write_and_stop)
        scored.refresh()
    assert states(scored)["lplus"] == "interrupted"
    scored.session.run(f"{OWN} WHERE m.movieId = $id DELETE r", {"id": before[0][0]})
    scored.refresh()
    assert [movie for movie, _ in stored(scored, "lplus")["0"]] == [movie for movie, _ in before]
    assert states(scored)["lplus"] == "scored"


def test_what_cannot_be_refreshed_says_why(scored, cli):
    scored.publish(neorec.fit("popular", DATA))
    assert "popular was published from Python" in cli("score", "--changed").stderr
    with pytest.raises(NeorecError, match="bpr has not been scored"):
        scored.refresh(["lplus", "bpr"])
    shutil.rmtree(disk.home() / "models")
    with pytest.raises(NeorecError, match=r"lplus has no saved model.*full run"):
        scored.refresh()
