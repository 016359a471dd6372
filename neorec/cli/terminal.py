"""Printing rows and messages. Users' text stays text: never markup, control codes or a formula."""

import csv
import io
import json
import math
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Annotated, Any

import typer

from neorec import disk
from neorec.errors import InvalidInput

CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")
]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]


def reconfigure_output(**settings: Any) -> None:
    """Change the encoding or the error handling of standard output, if it has any."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(**settings)


def say(message: str) -> None:
    """Tell the user something, on standard error."""
    print(_printable(message), file=sys.stderr)


def confirm(question: str, yes: bool) -> None:
    """Go on only if the user agrees, or has already with `--yes`."""
    try:
        agreed = yes or typer.confirm(_printable(question), err=True)
    except typer.Abort:
        agreed = False
    if not agreed:
        raise InvalidInput("Nothing was changed. Answer y, or pass --yes, to go ahead.")


def assignments(pairs: Iterable[str] | None, option: str) -> dict[str, str]:
    """Read a repeated `option KEY=VALUE`."""
    found = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise InvalidInput(f"{option} takes KEY=VALUE, not {pair!r}.")
        found[key.strip()] = value
    return found


def show(
    rows: Any, format: Format, title: str | None = None, columns: Sequence[str] | None = None
) -> None:
    """Print a DataFrame, or a list of mappings, on standard output."""
    if hasattr(rows, "to_dict"):
        columns = columns or list(rows.columns)
        rows = rows.astype(object).where(rows.notna(), None).to_dict("records")
    columns = columns or (list(rows[0]) if rows else [])
    records = [{name: _finite(row[name]) for name in columns} for row in rows]
    with disk.writing("standard output"):
        if format is Format.json:
            print(json.dumps(records, indent=2, default=str))
        elif format is Format.csv:
            # In a legacy code page, ids and titles that it cannot spell would be lost.
            reconfigure_output(encoding="utf-8", errors=sys.stdout.errors)
            writer = csv.writer(sys.stdout, lineterminator="\n")
            writer.writerow(map(_csv_cell, columns))
            writer.writerows(map(_csv_cell, record.values()) for record in records)
        else:
            _print_table(records, columns, title)
        sys.stdout.flush()


def _print_table(
    records: Sequence[Mapping[str, Any]], columns: Sequence[str], title: str | None
) -> None:
    # rich is slow to import, and JSON and CSV do without it.
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(width=None if sys.stdout.isatty() else 200)
    if title:
        console.print(Text(_printable(title), style="bold"))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for name in columns:
        numeric = any(isinstance(record[name], int | float) for record in records)
        heading = Text(_printable(name))
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for record in records:
        table.add_row(*(Text(_printable(_table_cell(value))) for value in record.values()))
    console.print(table)


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _table_cell(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_table_cell, value))
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "" if value is None else str(value)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    if isinstance(value, str):
        formula = value.startswith(FORMULA_STARTS) and not NUMBER.fullmatch(value)
        return _printable(f"'{value}" if formula else value)
    return value


def _printable(text: str) -> str:
    return CONTROL_CODES.sub("\N{REPLACEMENT CHARACTER}", text)
