"""The manual's `console` and `python` blocks run as they stand, after `neorec demo`."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from neorec.cli import application
from neorec.methods import METHODS

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)


def blocks(page):
    return re.findall(r"^```(console|python)\n(.*?)^```", page, re.M | re.S)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page.read_text("utf-8"))], ids=lambda x: x.name
)
def test_a_pages_examples_run(page, graph, cli):
    assert cli("demo").returncode == 0
    run_examples(page.read_text("utf-8"), cli)


def run_examples(page, cli):
    names = {}
    for language, text in blocks(page):
        if language == "python":
            exec(text, names)
        for line in re.findall(r"^\$ neorec (.*)", text.replace("\\\n", ""), re.M):
            result = cli(*shlex.split(line, comments=True))
            assert result.returncode == 0, f"neorec {line}\n{result.stderr}"


def commands(command, words=()):
    if not hasattr(command, "commands"):
        yield " ".join(words), command
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, (*words, name))


def test_every_command_option_and_method_is_documented():
    found = dict(commands(typer.main.get_command(application())))
    spellings = [
        option.opts + option.secondary_opts
        for command in found.values()
        for option in command.params
        if option.param_type_name == "option"
    ]
    assert [name for name in found if f"neorec {name}" not in MANUAL] == []
    assert [names for names in spellings if not any(name in MANUAL for name in names)] == []
    assert [name for name in METHODS if f"`{name}`" not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
