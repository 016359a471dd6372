"""Write commands.md and python.md from the code: `python -m docs.reference`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

import neorec
from neorec.cli import application

HERE = Path(__file__).parent
NOTICE = "<!-- Written by `python -m docs.reference`. Edit the code's help and docstrings. -->"
FIRST = ("connect", "Graph", "read", "fit", "FittedModel", "evaluate", "tune")
CLASSES_WITH_METHODS = (neorec.Graph, neorec.FittedModel)


def pages() -> dict[str, str]:
    """The text of each generated page, by its file's name."""
    commands = _command(typer.main.get_command(application()), "neorec")
    return {
        "commands.md": "\n\n".join([NOTICE, "# Commands", *commands]) + "\n",
        "python.md": "\n\n".join([NOTICE, "# Python", *_python()]) + "\n",
    }


def _command(command: Any, name: str) -> Iterator[str]:
    """Typer's own generator cuts summaries short, and leaves `<` to be read as HTML."""
    context = typer.Context(command, info_name=name)
    yield f"## {name}"
    yield inspect.cleandoc(command.help)
    yield f"```text\n{' '.join([name, *command.collect_usage_pieces(context)])}\n```"
    if records := [x for each in command.params if (x := each.get_help_record(context))]:
        yield _table("Argument or option", [(f"`{x}`", _prose(text)) for x, text in records])
    children = {f"{name} {word}": x for word, x in getattr(command, "commands", {}).items()}
    if children:
        rows = [
            (f"[{each}](#{each.replace(' ', '-')})", x.short_help or x.help.partition("\n")[0])
            for each, x in children.items()
        ]
        yield _table("Command", rows)
    for each, child in children.items():
        yield from _command(child, each)


def _python() -> Iterator[str]:
    yield "Fitting, evaluating and analysing need no server. Only `neorec.connect` opens one."
    seen = []
    for module in (neorec, neorec.evaluation, neorec.analysis):
        first = [name for name in FIRST if name in module.__all__]
        for name in [*first, *sorted(module.__all__, key=str.swapcase)]:
            found = getattr(module, name)
            if inspect.ismodule(found) or found in seen:
                continue
            seen.append(found)
            yield from _described(f"## {module.__name__}.{name}", name, found)
            if found in CLASSES_WITH_METHODS:
                for word, method in vars(found).items():
                    if inspect.isfunction(method) and method.__doc__ and word[0] != "_":
                        yield from _described(f"### {name}.{word}", word, method)
    for function in (neorec.methods.create, neorec.sources.inspect):
        name = function.__name__
        yield from _described(f"## {function.__module__}.{name}", name, function)


def _described(heading: str, name: str, thing: Any) -> Iterator[str]:
    yield heading
    if inspect.isfunction(thing):
        parameters = [
            x.replace(annotation=x.empty)
            for x in inspect.signature(thing).parameters.values()
            if x.name != "self"
        ]
        yield f"```text\n{name}{inspect.Signature(parameters)}\n```"
    for paragraph in inspect.getdoc(thing).split("\n\n"):
        if paragraph.startswith(">>>"):
            yield f"```pycon\n{paragraph}\n```"
        elif paragraph.startswith("Args:"):
            entries = re.findall(r"^ {4}(\S[^:]*): (.*(?:\n {5,}.*)*)", paragraph, re.M)
            yield _table("Parameter", [(f"`{x}`", _prose(text)) for x, text in entries])
        else:
            yield _prose(paragraph)


def _prose(text: str) -> str:
    """One line, in which no `<` outside backticks opens an HTML tag."""
    return re.sub(r"(`[^`]*`)|<", lambda match: match[1] or "&lt;", " ".join(text.split()))


def _table(heading: str, rows: list[tuple[str, str]]) -> str:
    lines = [(heading, "Meaning"), ("---", "---"), *rows]
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


if __name__ == "__main__":
    for file, text in pages().items():
        (HERE / file).write_text(text, "utf-8")
