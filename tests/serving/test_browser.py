"""The tour in Neo4j Browser itself."""

import pytest
from playwright.sync_api import expect

from neorec.database import tour
from tests.chromium import run_in_browser

expect.set_options(timeout=60_000)


@pytest.fixture
def neo4j_server(managed_server):
    """Never a container: Neo4j's image serves another Browser than the one that neorec pins."""
    return managed_server


def drop_style(page):
    """Drop neorec.grass on the page, as a person would."""
    files = page.evaluate_handle(
        """text => {
            const files = new DataTransfer();
            files.items.add(new File([text], "neorec.grass"));
            return files;
        }""",
        (tour.FOLDER / "neorec.grass").read_text(),
    )
    page.get_by_test_id("main").dispatch_event("drop", {"dataTransfer": files})


def test_why_is_drawn_as_a_styled_graph(demo, neo4j_server, page):
    [offer] = demo.recommend("42", 1)
    result = run_in_browser(page, neo4j_server, tour.find("05-why-paths").pasteable)
    drop_style(page)
    expect(result.locator("g.node:has(circle[fill='#D95F02'])")).to_have_text("42")
    movies = result.locator("g.node:has(circle[fill='#2C6FBB'])")
    expect(movies).to_have_count(1 + len(offer["because"]))
    expect(result.locator("g.relationship", has_text="blend")).to_have_count(1)
