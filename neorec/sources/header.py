"""Where a table begins: under any title or comments, and with or without a row of names."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?", re.IGNORECASE)
COMMENT = re.compile(r"[#%]+(?:\s|$)")
TITLE_ROWS = 30
SAMPLE_ROWS = 200

Rows = Sequence[Sequence[str]]


def plain(name: str) -> str:
    """A column's name without case, spaces or punctuation: `User ID` is `userid`."""
    return re.sub(r"[\W_]", "", name.casefold()) or name.strip()


def known(row: Sequence[str], names: Collection[str]) -> int:
    """How many of the plain `names` a row holds."""
    return len({plain(cell) for cell in row if not _is_number(cell)} & set(names))


def is_comment(row: Sequence[str]) -> bool:
    return bool(row and COMMENT.match(row[0]))


def commonest(sizes: Sequence[int]) -> int:
    """The mode; of several, the largest."""
    counts = Counter(sizes)
    return max(counts, key=lambda size: (counts[size], size), default=1)


def locate(rows: Rows, names: Collection[str]) -> tuple[int, bool]:
    """Which of a file's first rows opens the table, and whether that row is a header.

    `names` are the plain names that a header is likely to hold.
    """
    filled = {i: cells for i, row in enumerate(rows) if (cells := [c for c in row if c.strip()])}
    # The best header has the most usual names, is not a comment, and is the widest.
    headers = {
        i: (known(cells, names), not is_comment(cells), len(cells))
        for i, cells in filled.items()
        if i < TITLE_ROWS and known(cells, names) >= 2 and not _is_number(cells[0])
    }
    if headers:
        return max(headers, key=headers.__getitem__), True
    filled = {i: cells for i, cells in filled.items() if not is_comment(cells)}
    usual = commonest([len(cells) for cells in filled.values()])
    full = next((i for i, cells in filled.items() if len(cells) >= usual), 0)
    if filled and _names_columns(rows[full], rows[full + 1 :], names):
        return full, True
    # With no header to go by, only a lone cell of text is surely a title and not a short row.
    data = (i for i, cells in filled.items() if len(cells) > 1 or _is_number(cells[0]))
    return min(full, next(data, full)), False


def _is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell.strip()))


def _names_columns(row: Sequence[str], below: Rows, names: Collection[str]) -> bool:
    """A header has no numbers, and either a usual name or a word above a column of numbers."""
    if any(map(_is_number, row)):
        return False
    for column, name in enumerate(row):
        cells = [other[column] for other in below if column < len(other) and other[column].strip()]
        if name.strip() and cells and all(map(_is_number, cells)):
            return True
    return known(row, names) > 0
