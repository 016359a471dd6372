"""A headless Chromium that can reach nothing but this machine, and Neo4j Browser inside it."""

import shutil
from urllib.parse import quote

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome")
FLAGS = [
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@pytest.fixture
def page():
    """A Playwright page in a new Chromium."""
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, NAMES)), None)
    if program is None:
        pytest.fail("This test drives Chromium, which is not on PATH: `apt install chromium`.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.set_default_timeout(60_000)
        yield page
        browser.close()


def log_in(page, address, link):
    """Open `link` in Neo4j Browser and fill in the login form, as a person would."""
    page.goto(link)
    page.get_by_test_id("username").fill(address.username)
    page.get_by_test_id("password").fill(address.password)
    page.get_by_test_id("connect").click()
    page.get_by_test_id("password").wait_for(state="detached")


def run_in_browser(page, address, cypher):
    """Log in, run `cypher` and return the locator of its result frame.

    A drawn graph has `frame.locator("g.node")` and `frame.locator("g.relationship")`.
    """
    log_in(page, address, f"{address.browser}?cmd=edit&arg={quote(cypher)}")
    page.get_by_test_id("editor-Run").click()
    return page.get_by_test_id("frame").first
