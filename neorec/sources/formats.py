"""Text, JSON lines, Parquet, workbooks and DataFrames, each as a `Table`."""

import json
import zipfile
from collections.abc import Collection
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
import python_calamine

from neorec.errors import InvalidInput
from neorec.progress import log
from neorec.sources import files, header
from neorec.sources.files import File
from neorec.sources.table import Table
from neorec.sources.text import decoded, read_text

Tabular: TypeAlias = str | Path | File | pd.DataFrame

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
JSON_LINES = (".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", *JSON_LINES, *PARQUET, *WORKBOOKS)
BYTES_PER_CELL = 4
FRAME_NAME = "neorec.name"  # the key of `DataFrame.attrs` that names a frame in reports


def read_table(source: Tabular, names: Collection[str], encoding: str | None = None) -> Table:
    """The table in a file or frame. `names` are the plain names that its header may hold."""
    if isinstance(source, pd.DataFrame):
        return _from_frame(source)
    file = source if isinstance(source, File) else files.one_file(Path(source))
    if file.name.endswith(PARQUET):
        return _from_parquet(file)
    if file.name.endswith(WORKBOOKS):
        return _from_workbook(file, names)
    if file.name.endswith((*JSON_LINES, ".json")):
        return _from_json_lines(file, encoding)
    return read_text(file.path, file.read(), names, encoding)


def _from_json_lines(file: File, encoding: str | None) -> Table:
    text, encoding = decoded(file.path, file.read(), encoding)
    records = []
    for number, line in enumerate(text.rstrip().split("\n"), 1):
        try:
            records.append(json.loads(line) if line.strip() else {})
        except (ValueError, RecursionError):
            records.append(None)
        if not isinstance(records[-1], dict):
            raise InvalidInput(
                f"{file.path}, line {number}, is not a JSON object. Write one object to a line."
            )
    if not any(records):
        raise InvalidInput(f"{file.path} holds no table.")
    table = _from_frame(pd.DataFrame(records, dtype=object))
    return replace(table, path=file.path, encoding=encoding)


def _from_frame(frame: pd.DataFrame) -> Table:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    if frame.columns.empty:
        raise InvalidInput("The DataFrame has no columns.")
    names = None if isinstance(frame.columns, pd.RangeIndex) else list(map(str, frame.columns))
    return Table(
        frame.attrs.get(FRAME_NAME, "DataFrame"),
        names,
        [_from_series(cells) for _, cells in frame.items()],
    )


def _from_series(cells: pd.Series) -> pa.ChunkedArray:
    try:
        column = pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # mixed types, or objects such as UUIDs
        column = None
    if column is None or isinstance(column.type, pa.BaseExtensionType):
        column = pa.array(cells.map(_cell_text, na_action="ignore"), from_pandas=True)
    return _simple(pa.chunked_array(getattr(column, "chunks", [column]), column.type))


def _simple(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Categories as their values, and lists (of genres, say) as delimited text."""
    if pa.types.is_dictionary(column.type):
        return column.cast(column.type.value_type)
    if pa.types.is_null(column.type):
        return column.cast(pa.string())
    if pa.types.is_nested(column.type):
        lists = (cell or () for cell in column.to_pylist())
        return pa.chunked_array([["|".join(map(_name, cell)) for cell in lists]], pa.string())
    return column


def _name(entry: Any) -> str:
    return str(entry.get("name", entry) if isinstance(entry, dict) else entry)


def _from_parquet(file: File) -> Table:
    import pyarrow.parquet  # slow to import

    try:
        parquet = pyarrow.parquet.ParquetFile(pa.BufferReader(file.read()))
        facts = parquet.metadata
        stored = sum(facts.row_group(i).total_byte_size for i in range(facts.num_row_groups))
        files.check_size(
            file.path, max(stored, BYTES_PER_CELL * facts.num_rows * facts.num_columns)
        )
        table = parquet.read()
    except (pa.ArrowException, OSError) as error:
        raise InvalidInput(f"{file.path} is not a whole Parquet file: {error}") from None
    return Table(file.path, table.column_names, list(map(_simple, table.columns)))


def _from_workbook(file: File, names: Collection[str]) -> Table:
    """The sheet whose header has the most usual names."""
    content = BytesIO(file.read())
    try:
        if zipfile.is_zipfile(content):
            members = zipfile.ZipFile(content).infolist()
            files.check_size(file.path, sum(member.file_size for member in members))
        content.seek(0)
        book = python_calamine.CalamineWorkbook.from_filelike(content)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in book.sheet_names
        }
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InvalidInput(f"{file.path} is not a workbook that can be read: {error}") from None
    tables = {
        sheet: _from_sheet(file.path, rows, names) for sheet, rows in sheets.items() if any(rows)
    }
    if not tables:
        raise InvalidInput(f"{file.path} holds no table.")
    best = max(tables, key=lambda sheet: header.known(tables[sheet].header or (), names))
    if len(tables) > 1:
        log.warning("Of the sheets in %s, only %r is read.", file.path, best)
    return tables[best]


def _from_sheet(path: str, cells: list[list[Any]], names: Collection[str]) -> Table:
    rows = [list(map(_cell_text, row)) for row in cells]
    first, named = header.locate(rows[: header.SAMPLE_ROWS], names)
    body = rows[first + named :]
    columns = [
        pa.chunked_array([[row[i] for row in body]], pa.string()) for i in range(len(rows[0]))
    ]
    titles = [name.strip() for name in rows[first]] if named else None
    return Table(path, titles, columns, first + named + 1, above=first)


def _cell_text(cell: Any) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
