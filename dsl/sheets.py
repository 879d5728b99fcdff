"""Reads tables as people save them: CSV, TSV, xlsx and Parquet, gzipped or not."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from .errors import Diagnostic, InputError
from .files import unreadable
from .folder.tsv import tsv_rows

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

Rows = list[tuple[int, list[Any]]]
"""Rows that are not empty, each with its line or row number. A cell is text, or in Parquet perhaps a list."""

_SAMPLE_LINES, _TITLE_ROWS = 60, 20


class Table(NamedTuple):
    header: list[str]
    """As `column_key` gives them."""
    titles: list[str]
    """As they are written."""
    rows: Rows


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def needs(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(Diagnostic("extra", f"this needs {module}", fix=f"pip install 'taxorule[{extra}]'")) from None


def read_data(path: Path) -> bytes:
    try:
        data = path.read_bytes()
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(Diagnostic("gzip", f"this file is damaged or cut short: {error}", str(path))) from None
    except OSError as error:
        raise unreadable(path, error) from None


def read_saved_text(path: Path) -> str:
    """What a byte order mark announces, UTF-8, or Windows-1252; with line feeds for line ends."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(read_data(path) or b"\n", user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        message = "this is not text, or is UTF-16 without a byte order mark"
        raise InputError(Diagnostic("encoding", message, str(path), fix="save it as UTF-8"))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_rows(path: Path, by_row: bool = False) -> Rows:
    """A text file's rows are numbered by their first line, or with `by_row` as a spreadsheet would."""
    if suffix_of(path) not in (*WORKBOOKS, ".parquet"):
        return split_rows(read_saved_text(path), path, by_row)
    data = io.BytesIO(read_data(path))
    reader = needs("pyarrow.parquet", "parquet") if suffix_of(path) == ".parquet" else import_module("python_calamine")
    try:
        if suffix_of(path) == ".parquet":
            table = reader.read_table(data)
            rows = [table.column_names, *zip(*(column.to_pylist() for column in table.columns), strict=True)]
        else:
            book = reader.CalamineWorkbook.from_filelike(data)
            sheets = (
                book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in book.sheet_names
            )
            rows = max(sheets, key=lambda sheet: sum(map(any, sheet)))  # not a sheet of notes
    except Exception as error:
        raise InputError(Diagnostic("table", f"this file cannot be read: {error}", str(path))) from None
    return _filled(enumerate(([_text(cell) for cell in row] for row in rows), 1))


def split_rows(text: str, path: Path, by_row: bool = False) -> Rows:
    from clevercsv import Detector

    sample = "\n".join([line for line in text[:200_000].split("\n") if line.strip()][:_SAMPLE_LINES])
    dialect = Detector().detect(sample, delimiters=list(",;\t|")) if sample else None
    delimiter = (dialect and dialect.delimiter) or "\t"
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader, rows, line = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True), [], 1
    try:
        for cells in reader:
            rows.append((line, [cell.strip() for cell in cells]))
            line = (len(rows) if by_row else reader.line_num) + 1
    except csv.Error as error:
        if delimiter != "\t":  # where quotation marks may be plain text
            fix = 'put a cell that holds " in quotes, and double its own'
            raise InputError(
                Diagnostic("table", f"this row's quotes are wrong: {error}", str(path), line, fix=fix)
            ) from None
        rows = list(tsv_rows(text))
    return _filled(rows)


def find_table(rows: Rows, is_header: Callable[[list[str]], object], path: Path) -> Table | None:
    """The table under the first row that passes as its header. What is above is a title."""
    for place, (_, titles) in enumerate(rows[:_TITLE_ROWS]):
        if is_header(header := [column_key(str(cell)) for cell in titles]):
            body = [row for row in rows[place + 1 :] if row[1] != titles]
            for line, cells in body:
                if any(cells[len(header) :]):
                    fix = "put a cell that holds the separator in quotes"
                    raise InputError(
                        Diagnostic("table", "this row has more cells than the header", str(path), line, fix=fix)
                    )
                cells += [""] * (len(header) - len(cells))
            return Table(header, list(map(str, titles)), body)
    return None


def column_key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold())


def _filled(rows: Iterable[tuple[int, list[Any]]]) -> Rows:
    return [(line, cells) for line, cells in rows if any(cells)]


def _text(cell: Any) -> Any:
    if isinstance(cell, list):
        return list(map(_text, cell))
    return "" if cell is None else str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
