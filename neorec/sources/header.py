"""Where a table begins: under any title, and with or without a row of names."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
TITLE_ROWS = 30
SAMPLE_ROWS = 200

Rows = Sequence[Sequence[str]]


def plain(name: str) -> str:
    """A column's name without case, spaces or punctuation: `User ID` is `userid`."""
    return re.sub(r"[\W_]", "", name.casefold()) or name.strip()


def locate(rows: Rows, names: Collection[str]) -> tuple[int, bool]:
    """Which of a file's first rows opens the table, and whether that row is a header.

    `names` are the plain names that a header is likely to hold.
    """
    cells = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    sizes = Counter(len(row) for row in cells if row)
    usual = max(sizes, key=lambda size: (sizes[size], size), default=0)
    counts = []
    for row in cells[:TITLE_ROWS]:
        if len(row) >= usual and _has_number(row) and not known(row, names):
            break  # the data has begun
        counts.append(known(row, names))
    if max(counts, default=0) >= 2:
        return counts.index(max(counts)), True
    for first, row in enumerate(cells):
        if row and (len(row) >= usual or NUMBER.fullmatch(row[0])):
            return first, _names_columns(rows[first], rows[first + 1 :], names)
    return 0, False


def known(row: Sequence[str], names: Collection[str]) -> int:
    return len({plain(cell) for cell in row if not NUMBER.fullmatch(cell)} & set(names))


def _has_number(row: Sequence[str]) -> bool:
    return any(NUMBER.fullmatch(cell.strip()) for cell in row)


def _names_columns(row: Sequence[str], below: Rows, names: Collection[str]) -> bool:
    """A header has no numbers, and either a usual name or a word above a column of numbers."""
    if _has_number(row):
        return False
    return known(row, names) > 0 or any(
        name.strip() and _has_number([other[column] for other in below if column < len(other)])
        for column, name in enumerate(row)
        if all(
            NUMBER.fullmatch("".join(other[column : column + 1]).strip() or "0") for other in below
        )
    )
