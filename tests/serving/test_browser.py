"""The tour in Neo4j Browser itself."""

import re

import pytest
from playwright.sync_api import expect

from neorec.database import tour
from neorec.resources import CYPHER
from tests.chromium import paste_in_browser, run_in_browser

USER, MOVIE, RUN = "#D95F02", "#2C6FBB", "#5F6672"

expect.set_options(timeout=60_000)


@pytest.fixture
def neo4j_server(managed_server):
    """Never a container: Neo4j's image serves another Browser than the one that neorec pins."""
    return managed_server


def captions(result, colour):
    """The captions of the nodes of one colour, less the spaces that line breaks may replace."""
    result.locator("g.node").first.wait_for()
    nodes = result.locator(f"g.node:has(circle[fill='{colour}'])")
    return sorted("".join(text.split()) for text in nodes.all_text_contents())


def test_pictures_hold_their_answer_alone_and_every_node_has_a_caption(demo, neo4j_server, page):
    [offer] = demo.recommend("42", 1)
    result = run_in_browser(page, neo4j_server, tour.find("05-why-paths").pasteable)
    assert captions(result, USER) == ["User42"]
    assert len(captions(result, MOVIE)) == 1 + len(offer["because"])
    expect(result.get_by_text("SCORE (1)")).to_be_visible()

    corner = paste_in_browser(page, tour.find("01-graph").pasteable)
    before = len(captions(corner, MOVIE))
    corner.locator(f"g.node:has(circle[fill='{USER}'])").dispatch_event("dblclick")
    movies = corner.locator(f"g.node:has(circle[fill='{MOVIE}'])")
    expect(movies).not_to_have_count(before)
    assert before < movies.count() <= 15
    expect(corner.get_by_text("SIMILAR")).to_have_count(0)

    hint = paste_in_browser(page, tour.find("05-why-paths").pasteable.replace("'42'", "'x'"))
    expect(hint.get_by_text("No user has this id")).to_be_visible()

    schema = paste_in_browser(page, "CALL db.schema.visualization()")
    assert captions(schema, USER) + captions(schema, MOVIE) == ["User", "Movie#"]
    runs = paste_in_browser(page, "MATCH (run:ScoreRun) RETURN run")
    assert captions(runs, RUN) == ["blend", "bpr", "commute", "lplus"]


def test_each_label_of_neorecs_own_is_styled_and_documented():
    statements = "".join(file.read_text() for file in CYPHER.glob("internal/*/*.cypher"))
    manual = "".join(file.read_text() for file in CYPHER.parent.glob("docs/*.md"))
    for label in set(re.findall(r":(Neorec\w+)", statements)):
        assert f"node.{label} " in (CYPHER / "neorec.grass").read_text()
        assert f":{label}" in manual
