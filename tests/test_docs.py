"""The manual's examples run as they stand, its links lead somewhere, and its reference is current.

The examples are the `$ neorec` lines of `console` blocks, `python` and `cypher` blocks, and the
requests that a page sends with `curl`.
"""

import re
import shlex
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import neorec
from docs import reference
from neorec.methods import METHODS
from neorec.web.app import application

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]}
TEXT = {name: page.read_text("utf-8") for name, page in PAGES.items()}
WITH_OWN_DATA = ["your-graph.md", "shop.md"]
CHANGING_THE_DEMO = ["tutorial.md", "nightly.md"]
KEY = "a-key-for-these-tests"


def test_the_examples_on_the_demo_run(graph, cli):
    assert cli("demo").returncode == 0
    others = [name for name in PAGES if name not in WITH_OWN_DATA + CHANGING_THE_DEMO]
    for name in others + CHANGING_THE_DEMO:
        run_examples(TEXT[name], cli)


@pytest.mark.parametrize("name", WITH_OWN_DATA)
def test_a_guide_runs_on_an_empty_database(name, graph, cli):
    run_examples(TEXT[name], cli)


def run_examples(page, cli):
    names = {}
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page, re.M | re.S):
        if language == "python":
            exec(text, names)
        elif language == "cypher":
            with neorec.connect() as graph:
                assert graph.session.run(text) or "RETURN" not in text, text
        elif language == "console":
            for line in re.findall(r"^\$ neorec (.*)", text.replace("\\\n", ""), re.M):
                result = cli(*shlex.split(line, comments=True))
                assert result.returncode == 0, f"neorec {line}\n{result.stderr}"
        elif language == "sh":
            for url, body in re.findall(r"curl .*'(http[^']*)'(?: --json '(.*)')?", text):
                assert answer_to(url, body), url


def answer_to(url, body):
    """From a service in this process: nothing is sent to the address."""
    headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
    with neorec.connect() as graph:
        client = TestClient(application(graph, KEY), headers=headers)
        response = client.request("POST" if body else "GET", url, content=body)
    assert response.status_code == 200, response.text
    return response.json()


def test_the_generated_pages_are_current():
    for name, text in reference.pages().items():
        assert TEXT[name] == text, "Run `python -m docs.reference`."


def test_every_method_is_documented():
    assert [name for name in METHODS if f"`{name}`" not in TEXT["methods.md"]] == []


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", TEXT[name]):
        target = PAGES[name].parent / (path or name)
        assert target.is_dir() or target.stat().st_size, path
        assert not anchor or anchor in anchors(TEXT[target.name]), f"{path}#{anchor}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page, re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
