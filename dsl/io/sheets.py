"""Reads tables as people save them: CSV, TSV, xlsx and Parquet."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError, input_error
from .extras import needs
from .saved import read_data, saved_lines, suffix_of, unzipped
from .tsv import tsv_cells
from .xlsx import Formula, hidden_facts

_FORMULA = re.compile(r"(?![-+][\d.,]*\d(?:[eE][-+]?\d+)?%?$)\s*[-=+@＝＋－＠]|[\t\r]")

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

Row = tuple[int, list[Any]]
"""A row that is not empty, with its line or row number. A cell is text, or in Parquet perhaps a list."""

Merit = Callable[[list[str]], int]
"""Says how well a row of `column_key`s would do as the header. 0 means not at all."""

_DELIMITERS, _NO_DELIMITER = ",;\t|", "\x1f"
_SAMPLE_LINES, _SAMPLE_CHARACTERS, _TITLE_ROWS = 60, 200_000, 20
_LONGEST_CELL = 64 << 20
_PARQUET_ROWS = 1000


class Formatted(str):
    """The text of a workbook's cell that is a number with a format, or an error such as #N/A, whose text is empty."""

    value: float | str
    number_format: str

    @classmethod
    def of(cls, text: str, value: float | str, number_format: str) -> "Formatted":
        cell = cls(text)
        cell.value, cell.number_format = value, number_format
        return cell


class Cells(list[Any]):
    """A row's cells as tidy text. `saved` has them as the file does: numbers as numbers, and text with its spaces."""

    def __init__(self, saved: Iterable[Any]) -> None:
        self.saved = list(saved)
        super().__init__(each.strip() if type(each) is str else _text(each) for each in self.saved)


class Rows:
    """A table's rows. They are read afresh for each pass, so that no table need fit in memory."""

    def __init__(self, read: Callable[[], Iterable[Row]], sheet: str = "", delimiter: str = "") -> None:
        self._read, self.sheet, self.delimiter = read, sheet, delimiter

    def __iter__(self) -> Iterator[Row]:
        return iter(self._read())


class Table(NamedTuple):
    header: list[str]
    """The columns' titles, as `column_key` gives them."""
    titles: list[str]
    """The columns' titles, as they are written."""
    rows: Iterable[Row]


def read_rows(path: Path, by_row: bool = False, merit: Merit = lambda _: 0) -> Rows:
    """A text file's rows are numbered by their first line, or with `by_row` as a spreadsheet would.

    The separator, or the sheet, is the one that gives the header with the highest `merit`.
    """
    if suffix_of(path) == ".parquet":
        return Rows(lambda: _filled(_parquet_rows(path)))
    if suffix_of(path) in WORKBOOKS:
        return _best_sheet(path, merit)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    lines = partial(saved_lines, path) if path.is_file() else list(saved_lines(path)).__iter__  # a pipe reads once
    delimiter = _delimiter_by_header(lines, merit) or _delimiter_by_shape(lines)
    rows = Rows(lambda: _filled(_quoted_rows(lines(), path, delimiter, by_row)), delimiter=delimiter)
    try:
        deque(rows if delimiter in ("\t", _NO_DELIMITER) else (), maxlen=0)
    except InputError as error:  # between tabs, or in a single column, quotation marks may be plain text
        if error.diagnostics[0].code != "table":
            raise
        cells = tsv_cells if delimiter == "\t" else lambda line: [line.strip()]
        return Rows(lambda: _filled(enumerate(map(cells, lines()), 1)))
    return rows


def _delimiter_by_header(lines: Callable[[], Iterable[str]], merit: Merit) -> str | None:
    head, found = [line[:_SAMPLE_CHARACTERS] for line in islice(filter(str.strip, lines()), _TITLE_ROWS)], []
    for delimiter in _DELIMITERS:
        rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in head]
        score, place = _best_header(rows, merit)
        if score:
            found.append((score, -place, len(rows[place]), delimiter if len(rows[place]) > 1 else _NO_DELIMITER))
    return max(found)[3] if found else None


def _delimiter_by_shape(lines: Callable[[], Iterable[str]]) -> str:
    from clevercsv import Detector

    sample = "".join(islice(filter(str.strip, lines()), _SAMPLE_LINES))[:_SAMPLE_CHARACTERS].removesuffix("\n")
    dialect = Detector().detect(sample, delimiters=list(_DELIMITERS)) if sample else None
    return (dialect and dialect.delimiter) or "\t"


def _best_header(rows: Iterable[list[Any]], merit: Merit) -> tuple[int, int]:
    """The highest merit among the first rows, and the place of the first row that has it."""
    scores = [int(merit([column_key(str(cell)) for cell in cells])) for cells in islice(rows, _TITLE_ROWS)] or [0]
    return max(scores), scores.index(max(scores))


def _quoted_rows(lines: Iterable[str], path: Path, delimiter: str, by_row: bool) -> Iterator[Row]:
    reader, line = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True), 1
    fix = 'put a cell that holds " in quotes, and double its own'
    try:
        for cells in reader:
            if delimiter == "\t" and len(cells) > 1 and _swallows_rows(cells):
                message = "a quotation mark here could be plain text, or could make the next lines one cell"
                raise input_error("ambiguous-quote", message, path, line, fix=fix)
            yield line, Cells(cells)
            line = (line if by_row else reader.line_num) + 1
    except csv.Error as error:
        message = f"this row's quotes are wrong: {error}"
        raise input_error("table", message, path, line, fix=fix) from None


def _swallows_rows(cells: list[str]) -> bool:
    """Whether a row of several lines would also read as a full row on each of them."""
    lines = "\t".join(cells).split("\n")
    return len(lines) > 1 and all(line.count("\t") == len(cells) - 1 for line in lines if line)


def _best_sheet(path: Path, merit: Merit) -> Rows:
    """Of the visible sheets, the fullest of those with the best header."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    data = read_data(path)
    with _reading(path):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        can_merge = suffix_of(path) != ".ods"  # the reader refuses to look for merged cells there
        loaded = {each: book.get_sheet_by_name(each, load_merged_cells=can_merge) for each in names}
        sheets: dict[str, Any] = {n: each.to_python(False, preserve_errors=True) for n, each in loaded.items()}
        filled = {name: list(filter(any, sheet)) for name, sheet in sheets.items()}
        headers = {name: _best_header(rows, merit) for name, rows in filled.items()}
        name = max(names, key=lambda each: (headers[each][0], len(filled[each])))
        sheet: list[list[Any]] = sheets[name]
        header_row = sheet.index(filled[name][headers[name][1]]) if filled[name] else 0
        if suffix_of(path) in (".xlsx", ".xlsm"):
            _add_facts(sheet, hidden_facts(data, name))
        for (top, left), (bottom, _) in loaded[name].merged_cell_ranges or ():
            for row in filter(any, sheet[top + 1 : bottom + 1] if top > header_row else ()):
                row[left : left + 1] = sheet[top][left : left + 1]  # a cell merged downward belongs to each row
        _name_errors(sheet)
    with_rows = {each: place for each, (score, place) in headers.items() if score and filled[each][place + 1 :]}
    titles = {each: filled[each][place] for each, place in with_rows.items()}
    keys = {each: {column_key(str(title)) for title in row} - {""} for each, row in titles.items()}
    alike = (n for n in keys if n != name and name in keys and merit(sorted(keys[n] & keys[name])) == headers[name][0])
    if twin := next(alike, None):
        message = f'the sheets "{name}" and "{twin}" have the same columns of text and labels'
        fix = "hide all but one, or join them"
        raise input_error("table", message, path, fix=fix)
    return Rows(list(_filled(enumerate(map(Cells, sheet), 1))).__iter__, name)


def _add_facts(sheet: list[list[Any]], facts: Iterable[tuple[int, int, str | datetime]]) -> None:
    """Give numbers their formats, and put in early dates and the formulas that have no value."""
    for row, column, fact in facts:
        sheet += ([] for _ in range(row + 1 - len(sheet)))
        sheet[row] += [""] * (column + 1 - len(sheet[row]))
        if isinstance(fact, Formula):
            sheet[row][column] = fact
        elif isinstance(fact, datetime):
            if isinstance(sheet[row][column], date | time):
                sheet[row][column] = fact if fact.time() != time() else fact.date()
        elif type(value := sheet[row][column]) is float:
            sheet[row][column] = Formatted.of(_number_text(value, fact), value, fact)


def refuse_formulas(row: Row, columns: Iterable[int], path: Path) -> None:
    """Raises InputError if the value of one of these cells is unknown."""
    line, saved = row[0], saved_cells(row[1])
    for formula in (saved[i] for i in columns if type(saved[i]) is Formula):
        message, fix = f"the formula {formula} has no saved value", "open the workbook in a spreadsheet, and save it"
        raise input_error("formula", message, path, line, fix=fix)


def _name_errors(sheet: list[list[Any]]) -> None:
    from python_calamine import CellError

    for row in (each for each in sheet if CellError in map(type, each)):
        row[:] = [Formatted.of("", cell.value, "General") if type(cell) is CellError else cell for cell in row]


def _number_text(value: float, form: str) -> str:
    """With the zeros that its format shows, which tell the codes 1.1 and 1.10 apart."""
    if re.fullmatch(r"0+(?:(?:\\[-. ]|[- ])0+)+", form) and value.is_integer() and 0 <= value < 10 ** form.count("0"):
        digits = iter(f"{value:0{form.count('0')}.0f}")
        return re.sub("0", lambda _: next(digits), form.replace("\\", ""))
    shown = f"{value:0{len(form)}.{len(form.partition('.')[2])}f}"
    return shown if re.fullmatch(r"0+(\.0+)?", form) and float(shown) == value else _text(value)


def _parquet_rows(path: Path) -> Iterator[Row]:
    parquet = needs("pyarrow.parquet", "parquet")
    with unzipped(path, str(path)) as file, _reading(path):
        table, number = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False), 2
        yield 1, list(map(_text, table.schema_arrow.names))
        for batch in table.iter_batches(_PARQUET_ROWS, use_threads=False):
            columns = (column.to_pylist() for column in batch.columns)
            yield from enumerate(map(Cells, zip(*columns, strict=True)), number)
            number += len(batch)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise input_error("table", f"this file cannot be read: {error}", path) from None


def find_table(rows: Iterable[Row], merit: Merit, path: Path) -> Table | None:
    """The table under the best header among the first rows. What is above is a title."""
    head = [cells for _, cells in islice(rows, _TITLE_ROWS)]
    score, place = _best_header(head, merit)
    if not score:
        return None
    titles = list(map(str, head[place]))
    return Table(list(map(column_key, titles)), titles, Rows(partial(_body, rows, place + 1, head[place], path)))


def _body(rows: Iterable[Row], first: int, titles: list[Any], path: Path) -> Iterator[Row]:
    for line, cells in islice(rows, first, None):
        if any(cells[len(titles) :]):
            fix = "put a cell that holds the separator in quotes"
            raise input_error("table", "this row has more cells than the header", path, line, fix=fix)
        if [str(cells[0]).lstrip("\ufeff"), *cells[1:]] != titles or len(titles) == 1:
            lacking = [""] * (len(titles) - len(cells))
            yield line, Cells([*saved_cells(cells), *lacking]) if lacking else cells


def saved_cells(cells: list[Any]) -> list[Any]:
    return cells.saved if isinstance(cells, Cells) else cells


def column_key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold())


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(row[1]))


def _text(cell: Any) -> Any:
    if isinstance(cell, list):
        return list(map(_text, cell))
    if isinstance(cell, bytes):
        return cell.decode().strip()
    if cell is None or cell != cell:
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that kept it from being a formula."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell[1:]) else cell
