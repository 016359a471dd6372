"""A headless Chromium that can reach nothing but this machine, and Neo4j Browser inside it."""

import shutil

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome")
FLAGS = [
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@pytest.fixture
def page():
    """A Playwright page in a new Chromium: the one on PATH, or else Playwright's own."""
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, NAMES)), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.set_default_timeout(60_000)
        yield page
        browser.close()


def run_in_browser(page, address, cypher):
    """Log in to Neo4j Browser, run `cypher` and return the locator of its result.

    A graph has `result.locator("g.node")` and `result.locator("g.relationship")`; they are drawn
    a moment later, so wait for one. Browser shows results only for a single statement.
    """
    page.goto(address.link(cypher))
    page.get_by_test_id("password").fill(address.password)
    page.get_by_test_id("connect").click()
    page.get_by_test_id("password").wait_for(state="detached")
    page.get_by_text("Getting started with").wait_for()
    page.get_by_test_id("editor-Run").click()
    result = page.get_by_test_id("frame-loaded-contents").first
    result.wait_for()
    return result
