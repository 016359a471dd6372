"""Delimited text, with whichever separator, encoding and line ends it was saved with."""

import csv
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from io import IncrementalNewlineDecoder, StringIO
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from bs4.dammit import UnicodeDammit

from neorec.errors import InvalidInput, TooLarge, option
from neorec.sources import header
from neorec.sources.table import Table

ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # after whatever a byte-order mark declares
# Bytes that Western text hardly holds: UTF-8's own pairs, Shift JIS, or three accents in a row.
NOT_WESTERN = re.compile(
    rb"[\xc2-\xc5][\x80-\xbf]|[\x81\x83\x8d\x8f\x90\x9d]|[\x80-\xff](?:[\x80-\x84\x86-\xff]){2}"
)
DOUBLE_COLON = "\x1f"  # stands in for `::`, since parsers take one character
SEPARATORS = (DOUBLE_COLON, "\t", ";", ",", "|", " ")
SAMPLE_CHARACTERS = 2**20
MAX_COLUMNS = 20_000
MAX_ROW = 2**22
MAX_CELL = 2**17  # the csv module's own limit


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool = True

    def reader(self, text: str, strict: bool = False) -> Any:
        return csv.reader(
            (line.group() for line in re.finditer(r"[^\n]*\n|[^\n]+", text)),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )

    def sample(self, text: str) -> list[list[str]]:
        """The first rows, or as many as can be read."""
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(islice(self.reader(text[:SAMPLE_CHARACTERS]), header.SAMPLE_ROWS))
        return rows


def read_text(path: str, content: bytes, names: Collection[str], encoding: str | None) -> Table:
    """The table in a text file. `names` help to tell its header from a title or from data."""
    if not content:
        raise InvalidInput(f"{path} is empty.")
    text, encoding = decoded(path, content, encoding)
    del content
    text = _cleaned(path, text)
    separator = _separator(text[:SAMPLE_CHARACTERS], names)
    if separator == DOUBLE_COLON:
        text = text.replace("::", DOUBLE_COLON)
    well_quoted = _well_quoted(text, separator)
    if not well_quoted and '\\"' in text:  # as MySQL writes a quote within quotes
        doubled = re.sub(r'\\(["\\])', lambda found: found[1].replace('"', '""'), text)
        if _well_quoted(doubled, separator):
            text, well_quoted = doubled, True
    # Tabs, bars and `::` are chosen so that nothing needs quoting: a stray quote there is text.
    dialect = Dialect(separator, well_quoted or separator in ",; ")
    rows = dialect.sample(text)
    if not any(cell.strip() for row in rows for cell in row):
        raise InvalidInput(f"{path} holds no table.")
    first, named = header.locate(rows, names)
    if named and separator == " " and header.is_comment(rows[first]):
        del rows[first][0]  # the `#` of `# user movie`
    if not named and _are_lists(rows[first:]):
        raise InvalidInput(
            f"{path} seems to hold a list of movies for each user. Write a row for each user and "
            "movie, under the header user,movie."
        )
    reader = dialect.reader(text[:SAMPLE_CHARACTERS])
    skipped = max((reader.line_num for _ in islice(reader, first + named)), default=0)
    width = len(rows[first]) if named else _usual_width(rows[first:])
    if width > MAX_COLUMNS:
        raise TooLarge(f"{path} has over {MAX_COLUMNS:,} columns. Give each record its own line.")
    body = text.split("\n", skipped)[skipped:] or [""]
    del text
    # Arrow is fast, but reads neither aligned columns, nor bad quotes, nor rows of unequal length.
    regular = separator != " " or "  " not in body[0]
    columns = _parse(body[0], dialect, width) if regular and well_quoted == dialect.quoted else None
    if columns is None:
        rewritten = _as_regular_csv(path, body[0], dialect, width, skipped)
        columns = _parse(rewritten, Dialect(","), width)
    if columns is None:
        raise TooLarge(f"{path} has a row of over {MAX_ROW:,} bytes. Drop its longest columns.")
    titles = [name.strip() for name in rows[first]] if named else None
    written = "::" if separator == DOUBLE_COLON else separator
    return Table(path, titles, columns, skipped + 1, "line", first, written, encoding)


def decoded(path: str, content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding. Bytes that may have been misread are refused."""
    remedy = f"Save it as UTF-8, or name its encoding, as in {option('encoding', 'cp1251')}."
    if encoding is None:
        guess = UnicodeDammit(content, user_encodings=ENCODINGS)
        text, encoding = guess.unicode_markup or "", guess.original_encoding or "utf-8"
        if encoding not in ENCODINGS[1:] or "\0" in text or not NOT_WESTERN.search(content):
            return text, encoding
        encoding = "utf-8"  # whose complaint gives the line
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except UnicodeDecodeError as error:
        line = len(content[: error.start + 1].splitlines())
        raise InvalidInput(f"{path}, line {line}, is not valid {encoding}. {remedy}") from None
    except (LookupError, UnicodeError):
        raise InvalidInput(
            f"There is no text encoding {encoding!r}. Try utf-8 or cp1252."
        ) from None


def _cleaned(path: str, text: str) -> str:
    """With Unix line ends, and without what some programs put around a table."""
    if "\0" in text:
        raise InvalidInput(f"{path} is not a table. Save it as CSV in UTF-8, Parquet or xlsx.")
    text = IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    text = text.removesuffix("\x1a")  # the end-of-file mark of DOS tools
    if text.startswith("```"):  # a Markdown code block
        text = re.sub(r"(?m)^```\w*$", "", text)
    return text


def _are_lists(rows: header.Rows) -> bool:
    """Rows of whole numbers, of several lengths."""
    rows = [cells for row in rows if (cells := [cell for cell in row if cell.strip()])]
    lengths = {len(row) for row in rows}
    numbers = all(cell.isdecimal() for row in rows for cell in row)
    return numbers and len(lengths) > 2 and max(lengths) > 4


def _separator(text: str, names: Collection[str]) -> str:
    """The separator that reveals a header, or else that splits the most lines alike."""

    def fit(separator: str) -> tuple[bool, bool, float]:
        """Whether it is plausible, whether it gives a header, and the share of rows that agree."""
        sample = text.replace("::", DOUBLE_COLON) if separator == DOUBLE_COLON else text
        rows = [row for row in Dialect(separator).sample(sample) if "".join(row).strip()]
        data = [row for row in rows if not header.is_comment(row)]
        width = _usual_width(data)
        if width < 2:
            return False, False, 0
        alike = sum(len(row) == width for row in data) / len(data)
        first, named = header.locate(rows, names)
        if named and len(rows[first]) < 2:
            return False, False, 0
        return separator != " " and (named or alike >= 0.5), named, round(alike, 1)

    fits = {separator: fit(separator) for separator in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best][2] else ","


def _usual_width(rows: header.Rows) -> int:
    return header.commonest([len(row) for row in rows if len(row) > 1])


def _well_quoted(text: str, separator: str) -> bool:
    """Whether every cell that opens with a quote closes with one."""
    if '"' not in text:
        return True
    end = f"\\x{ord(separator):02x}\\n"
    cell = f'(?:"(?:[^"]|"")*"| *(?:[^" {end}][^{end}]*)?)'
    quoted = text[: text.find("\n", text.rfind('"')) + 1 or None]  # often only the header
    whole = pa.scalar(quoted, pa.large_string())
    return pc.match_substring_regex(whole, f"\\A{cell}(?:[{end}]{cell})*\\z").as_py()


def _parse(text: str, dialect: Dialect, width: int) -> list[pa.ChunkedArray] | None:
    """The columns of `text`, or None if its rows are not all `width` cells long."""
    if not text:
        return [pa.chunked_array([], pa.string())] * width
    names = [str(column) for column in range(width)]
    quoted = dialect.quoted and '"' in text
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, block_size=MAX_ROW),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char='"' if quoted else False,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns
    except pa.ArrowInvalid:
        return None


def _as_regular_csv(path: str, text: str, dialect: Dialect, width: int, skipped: int) -> str:
    """Comma-separated rows of `width` cells. Short rows are padded, and long ones refused."""
    output = StringIO()
    writer = csv.writer(output, lineterminator="\n")
    if dialect.separator != " ":  # The csv module takes no spaces after a closing quote.
        text = re.sub(f'"[ ]+(?=[{re.escape(dialect.separator)}\n])', '"', text)
    reader = dialect.reader(text, strict=True)
    lines_read = full_rows = 0
    unended_line = text.count("\n") + 1  # the number of a last line with no line end

    def fault(problem: str) -> InvalidInput:
        line = text.split("\n", lines_read + 1)[lines_read].replace(DOUBLE_COLON, "::")[:80]
        return InvalidInput(f"{path}, line {skipped + lines_read + 1}: {line!r} {problem}")

    try:
        for row in reader:
            if "".join(row[width:]).strip():
                raise fault(
                    f"has {len(row)} cells where the table has {width}. "
                    "Put quotes around a value that holds the separator."
                )
            short = any(row) and len(row) < width
            if short and reader.line_num == unended_line and full_rows == lines_read > 1:
                raise fault("ends early, so the file may be cut off. Complete or drop the line.")
            full_rows += len(row) >= width
            writer.writerow(row[:width] + [""] * (width - len(row)))
            lines_read = reader.line_num
    except csv.Error:
        raise fault(
            f"has a quote that is not closed, or a cell of over {MAX_CELL:,} characters. "
            'Inside quotes, write a quote as "".'
        ) from None
    return output.getvalue()
