"""The files in cypher/, pasted whole and run with parameters."""

import re

import pytest

from neorec.database import tour
from neorec.resources import CYPHER

READING = [name for name in tour.names() if not tour.find(name).writes]
PER_USER = [name for name in READING if "userId" in tour.find(name).examples]
OFFERING = ["02-top", "03-top-in-genre", "06-methods", "07-disagree", "10-late-user"]


@pytest.mark.parametrize("name", READING)
def test_a_pasted_file_gives_the_rows_that_the_command_does(demo, cli, rows, name):
    text = (CYPHER / f"{name}.cypher").read_text()
    assert ";" not in re.sub("//.*", "", text)
    pasted = demo.session.run(text)
    assert pasted
    for row, read in zip(demo.query(name), pasted, strict=True):
        assert row.keys() == read.keys()
        for column, value in row.items():
            if isinstance(value, float):
                assert read[column] == pytest.approx(value, abs=1e-3)
            elif (column, row.get("kind")) != ("title", "rest"):
                assert read[column] == value
    assert len(rows("query", name)) == len(pasted)
    assert cli("query", name).returncode == cli("query", name, "--format", "csv").returncode == 0


def test_the_tour_gives_what_the_packages_own_statements_do(demo, no_model, rate):
    def assert_same(of_tour, own, columns=("movie", "title", "score")):
        assert len(of_tour) == len(own) > 0
        for row, other in zip(of_tour, own, strict=True):
            assert [row[x] for x in columns] == pytest.approx([other[x] for x in columns])
            assert row.get("becauseIds") in (None, other.get("because"))

    rate("42", [demo.recommend("42")[1]["movie"]])
    rate("late", ["1", "24"])
    rate("silent")
    assert_same(demo.query("top"), demo.recommend("42"))
    assert_same(demo.query("more-like-this"), demo.similar("1"))
    assert_same(demo.query("new-user"), demo.recommend(liked=["1", "2", "3"]))
    assert_same(demo.query("late-user", userId="late"), demo.recommend("late"))
    assert_same(demo.query("popular"), demo.recommend("silent"))
    for method in "blend", "lplus", "bpr":
        why = demo.explain("42", demo.recommend("42", 1, method)[0]["movie"], method)
        columns = "movie", "title", "contribution", "score"
        of_tour = [row for row in demo.query("why", method=method) if row["movie"]]
        assert_same(of_tour, [row for row in why if row["movie"]], columns)


def test_every_example_becomes_a_parameter():
    for name in tour.names():
        query = tour.find(name)
        assert set(re.findall(r"\$(\w+)", query.bound)) == query.examples.keys()
        assert "'42'" not in query.bound
        assert query.summary


def test_the_files_are_listed_and_found_with_or_without_their_number(rows):
    assert [row["name"] for row in rows("query")] == tour.names()
    for name in ("2", "02", "top", "02-top", "cypher/02-top.cypher"):
        assert tour.find(name).name == "02-top"


def test_print_needs_no_server_and_uses_the_mapping(cli, monkeypatch):
    monkeypatch.setattr("neorec.cli.query.open_graph", None)
    printed = cli("query", "top", "--print", "--map", "user=Customer", "--map", "user_key=id")
    assert "MATCH (user:Customer {id: userId})" in printed.stdout
    assert "first WITH line" in cli("query", "top", "--print", "-p", "userId=7").stderr


def test_no_query_is_printed_for_writing_along_a_path(cli):
    ended = cli("query", "add-rating", "--print", "--map", "rated=PLACED>HAS")
    assert (ended.returncode, ended.stdout) == (1, "")
    assert "along the path PLACED>HAS" in ended.stderr


def test_parameters_change_the_answer(demo, rows):
    top = rows("query", "top", "-p", "userId=7", "-p", "method=lplus", "-p", "k=3")
    expected = demo.saved_model("lplus").recommend("7", 3)
    assert [row["movie"] for row in top] == list(expected["movie"])
    assert [row["becauseIds"] for row in top] == list(expected["because"])
    by_title = rows("query", "more-like-this", "-p", "movieId=the matrix")
    assert by_title == demo.query("more-like-this", movieId="24") != demo.query("more-like-this")
    assert rows("query", "new-user", "-p", "movieIds=24,50") == demo.query(
        "new-user", movieIds=["24", "50"]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "02-top"),
        (["top", "-p", "user=1"], "It has: userId, method, k"),
        (["top", "-p", "k=ten"], "whole number"),
        (["top", "-p", "userId=1' OR true //"], "There is no user"),
        (["top", "-p", "method=katz"], "neorec score -m katz"),
        (["top-in-genre", "-p", "genre=Opera"], "Choose from: Action"),
        (["late-user", "-p", "likedFrom=high"], "likedFrom must be like 3.5"),
    ],
)
def test_a_mistake_is_one_line(demo, cli, arguments, message):
    ended = cli("query", *arguments)
    assert ended.returncode == 1
    assert message in ended.stderr
    assert ended.stderr.count("\n") == 1


@pytest.mark.parametrize("name", OFFERING)
def test_a_movie_rated_after_scoring_is_no_longer_offered(demo, rate, name):
    def offered():
        found = demo.query(name)
        return [title for row in found for title in row.get("titles") or [row["title"]]]

    first = offered()[0]
    [movie] = demo.session.run("MATCH (m:Movie {title: $t}) RETURN m.movieId AS id", {"t": first})
    rate("42", [movie["id"]], stars=1)
    assert first not in offered()


def test_why_moves_on_from_a_movie_rated_after_scoring(demo, rate):
    first, second = demo.query("top", k=2)
    rate("42", [first["movie"]])
    assert {row["recommended"] for row in demo.query("why")} == {second["title"]}
    assert first["title"] not in {row["offer"][-1]["title"] for row in demo.query("why-paths")}


def test_another_tools_scores_are_not_ranked(demo):
    before = {name: demo.query(name) for name in tour.names()[:10]}
    demo.session.run(
        "CREATE (m:Movie {movieId: 'x', title: 'X', scratch: true}) WITH m "
        "MATCH (from) WHERE from:User OR from:Movie "
        "UNWIND [null, 'theirs'] AS run "
        "CREATE (from)-[:SCORE {method: 'blend', rank: 1, score: 1e9, run: run}]->(m), "
        "       (from)-[:SIMILAR {method: 'blend', rank: 1, score: 1e9, run: run}]->(m)"
    )
    assert {name: demo.query(name) for name in before} == before


@pytest.mark.parametrize("method", ["lplus", "commute", "blend"])
def test_why_adds_up_to_the_score(demo, method):
    why = demo.query("why", method=method)
    total = sum(row["contribution"] for row in why if row["kind"] != "evidence")
    assert total == pytest.approx(demo.query("top", method=method)[0]["score"], rel=1e-4)
    assert any(row["title"] for row in why)


def test_the_cypher_says_when_reasons_are_only_evidence(demo):
    assert {row["kind"] for row in demo.query("why", method="bpr")} == {"evidence"}
    for name in ("top", "why-paths"):
        assert {row["reasons"] for row in demo.query(name, method="bpr")} == {"evidence only"}
        assert {row["reasons"] for row in demo.query(name, method="lplus")} == {"exact shares"}


def test_a_late_user_gets_nothing_for_a_disliked_movie(demo, rate):
    rate("late", ["1"], stars=5)
    rate("late", ["24"], stars=1)
    late = demo.query("late-user", userId="late")
    assert {id for row in late for id in row["becauseIds"]} == {"1"}
    assert late[0]["movie"] == demo.query("more-like-this", movieId="1")[0]["movie"]


def test_clusters_say_how_to_get_them_and_then_describe_them(demo, cli):
    [lump] = demo.query("clusters")
    assert "neorec analyze clusters --write" in lump["cluster"]
    assert cli("analyze", "clusters", "--write").returncode == 0
    found = demo.query("clusters")
    demo.session.run("MATCH (m:Movie) REMOVE m.cluster, m.neorecAnalysis")
    assert len(found) > 2
    assert sum(row["movies"] for row in found) == lump["movies"]
    assert all(row["genres"] and row["titles"] for row in found)


def profile(graph, name):
    """The database hits of a query, and each step of its plan."""
    query = tour.find(name)
    with graph.session.connection() as connection:
        steps = [connection.run(f"PROFILE {query.bound}", dict(query.examples)).consume().profile]
    for step in steps:
        steps += step.get("children", [])
    plan = [(step["operatorType"], step["args"].get("Details", "")) for step in steps]
    return sum(step["dbHits"] for step in steps), plan


def test_the_cost_of_a_per_user_query_does_not_grow_with_the_users(demo):
    before = {name: profile(demo, name) for name in PER_USER}
    demo.session.run(
        "UNWIND range(1, 3) AS copy MATCH (old:User) "
        "CREATE (new:User {userId: old.userId + '/' + copy, scratch: true}) WITH old, new "
        "CALL (old, new) { MATCH (old)-[r:RATED]->(m) CREATE (new)-[c:RATED]->(m) SET c = properties(r) } "  # noqa: E501
        "CALL (old, new) { MATCH (old)-[r:SCORE {method: 'blend'}]->(m) "
        "                  CREATE (new)-[c:SCORE]->(m) SET c = properties(r) }"
    )
    demo.session.run("CALL db.prepareForReplanning()")
    for name in PER_USER:
        hits, plan = profile(demo, name)
        assert any("IndexSeek" in step and ":User(userId)" in details for step, details in plan)
        assert all(":ScoreRun" in details for step, details in plan if "Scan" in step), name
        assert hits <= 1.1 * before[name][0], name
