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
    """Log in to the managed server's Browser, run `cypher` and return the locator of its result.

    A graph has `result.locator("g.node")` and `result.locator("g.relationship")`; they are drawn
    a moment later, so wait for one. Browser shows results only for a single statement.
    """
    page.goto(address.link(cypher))
    page.get_by_test_id("password").fill(address.password)
    page.get_by_test_id("connect").click()
    page.get_by_text("maxNeighbours").first.wait_for()  # The server has set Browser up.
    return _run(page)


def paste_in_browser(page, cypher):
    """Run another statement in the same page."""
    page.locator("#monaco-main-editor").click()
    page.evaluate(
        """text => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            const paste = new ClipboardEvent("paste", { clipboardData, bubbles: true });
            document.activeElement.dispatchEvent(paste);
        }""",
        cypher,
    )
    return _run(page)


def _run(page):
    frames = page.get_by_test_id("frame")
    earlier = frames.count()
    page.get_by_test_id("editor-Run").click()
    frames.nth(earlier).wait_for()
    result = frames.first.get_by_test_id("frame-loaded-contents")
    result.wait_for()
    return result
