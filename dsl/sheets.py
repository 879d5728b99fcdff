"""Reads tables as people save them: CSV, TSV, xlsx and Parquet."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from .errors import Diagnostic, InputError
from .extras import needs
from .folder.tsv import tsv_cells
from .saved import read_data, saved_lines, suffix_of, unzipped

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

Row = tuple[int, list[Any]]
"""One that is not empty, with its line or row number. A cell is text, or in Parquet perhaps a list."""

_SAMPLE_LINES, _SAMPLE_CHARACTERS, _TITLE_ROWS = 60, 200_000, 20
_LONGEST_CELL = 64 << 20
_PARQUET_ROWS = 1000


class Rows:
    """They are read afresh for each pass, so that no table need fit in memory."""

    def __init__(self, read: Callable[[], Iterable[Row]]) -> None:
        self._read = read

    def __iter__(self) -> Iterator[Row]:
        return iter(self._read())


class Table(NamedTuple):
    header: list[str]
    """As `column_key` gives them."""
    titles: list[str]
    """As they are written."""
    rows: Iterable[Row]


def read_rows(path: Path, by_row: bool = False) -> Iterable[Row]:
    """A text file's rows are numbered by their first line, or with `by_row` as a spreadsheet would."""
    if suffix_of(path) == ".parquet":
        return Rows(lambda: _filled(_parquet_rows(path)))
    if suffix_of(path) in WORKBOOKS:
        return list(_filled(_workbook_rows(path)))
    from clevercsv import Detector

    lines = partial(saved_lines, path) if path.is_file() else list(saved_lines(path)).__iter__  # a pipe reads once
    sample = "".join(islice(filter(str.strip, lines()), _SAMPLE_LINES))[:_SAMPLE_CHARACTERS].removesuffix("\n")
    dialect = Detector().detect(sample, delimiters=list(",;\t|")) if sample else None
    delimiter = (dialect and dialect.delimiter) or "\t"
    rows = Rows(lambda: _filled(_quoted_rows(lines(), path, delimiter, by_row)))
    try:
        deque(rows if delimiter == "\t" else (), maxlen=0)
    except InputError:  # between tabs, quotation marks may be plain text
        return Rows(lambda: _filled(enumerate(map(tsv_cells, lines()), 1)))
    return rows


def _quoted_rows(lines: Iterable[str], path: Path, delimiter: str, by_row: bool) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    reader, line = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True), 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = (line if by_row else reader.line_num) + 1
    except csv.Error as error:
        fix = 'put a cell that holds " in quotes, and double its own'
        raise InputError(
            Diagnostic("table", f"this row's quotes are wrong: {error}", str(path), line, fix=fix)
        ) from None


def _workbook_rows(path: Path) -> Iterator[Row]:
    from python_calamine import CalamineWorkbook

    data = io.BytesIO(read_data(path))
    with _reading(path):
        book = CalamineWorkbook.from_filelike(data)
        sheets = (
            book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        )
        rows = max(sheets, key=lambda sheet: sum(map(any, sheet)))  # not a sheet of notes
    return enumerate((list(map(_text, row)) for row in rows), 1)


def _parquet_rows(path: Path) -> Iterator[Row]:
    parquet = needs("pyarrow.parquet", "parquet")
    with unzipped(path, str(path)) as file, _reading(path):
        table, number = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False), 2
        yield 1, list(map(_text, table.schema_arrow.names))
        for batch in table.iter_batches(_PARQUET_ROWS, use_threads=False):
            columns = (map(_text, column.to_pylist()) for column in batch.columns)
            yield from enumerate(map(list, zip(*columns, strict=True)), number)
            number += len(batch)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise InputError(Diagnostic("table", f"this file cannot be read: {error}", str(path))) from None


def find_table(rows: Iterable[Row], is_header: Callable[[list[str]], object], path: Path) -> Table | None:
    """The table under the first row that passes as its header. What is above is a title."""
    for place, (_, titles) in enumerate(islice(rows, _TITLE_ROWS)):
        if is_header(header := [column_key(str(cell)) for cell in titles]):
            return Table(header, list(map(str, titles)), Rows(partial(_body, rows, place + 1, titles, path)))
    return None


def _body(rows: Iterable[Row], first: int, titles: list[Any], path: Path) -> Iterator[Row]:
    for line, cells in islice(rows, first, None):
        if any(cells[len(titles) :]):
            fix = "put a cell that holds the separator in quotes"
            raise InputError(Diagnostic("table", "this row has more cells than the header", str(path), line, fix=fix))
        if cells != titles:
            yield line, cells + [""] * (len(titles) - len(cells))


def column_key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold())


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(row[1]))


def _text(cell: Any) -> Any:
    if isinstance(cell, list):
        return list(map(_text, cell))
    return "" if cell is None else str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
