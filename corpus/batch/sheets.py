"""Writes a table as CSV or xlsx, so that a spreadsheet program shows each text as it is, and runs none as a formula."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any, cast

from ...dsl.io.sheets import Formatted, guarded

SUFFIXES = (".csv", ".xlsx")
MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1 << 20, 1 << 14, 32_767
"""Excel's limits."""

Write = Callable[[Sequence[Any]], object]

_CLOSINGS = 2  # on a full disk, each of the writer's nested generators fails as it ends
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def length_in_excel(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


@contextmanager
def sheet_writer(
    file: IO[bytes], suffix: str, widths: Sequence[int] = (), delimiter: str = ",", rows: int = 0
) -> Iterator[Write]:
    """Gives what writes a row. `widths` are in characters. With its number of `rows`, a workbook gets filters."""
    with _csv_writer(file, delimiter) if suffix.lower() == ".csv" else _xlsx_writer(file, widths, rows) as write:
        yield write


@contextmanager
def _csv_writer(file: IO[bytes], delimiter: str) -> Iterator[Write]:
    text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")  # by the mark, Excel knows UTF-8
    writer = csv.writer(text, delimiter=delimiter)

    def cell_of(value: Any) -> Any:
        if isinstance(value, Formatted):
            return value or value.value
        return guarded(value) if isinstance(value, str) else value

    try:
        yield lambda cells: writer.writerow(list(map(cell_of, cells)))
    finally:
        text.detach()


@contextmanager
def _xlsx_writer(file: IO[bytes], widths: Sequence[int], rows: int) -> Iterator[Write]:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.rich_text import CellRichText
    from openpyxl.utils import get_column_letter

    sheet = (book := Workbook(write_only=True)).create_sheet()
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(widths))}{rows + 1}" if rows and widths else None
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width

    def cell_of(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if isinstance(value, Formatted):
            cell: Any = WriteOnlyCell(sheet, value.value)
            cell.data_type, cell.number_format = "n" if value else "e", value.number_format
            return cell
        text = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        # openpyxl would cut plain text by its length with these escapes, which Excel does not count.
        cell = WriteOnlyCell(sheet, cast(Any, CellRichText(text) if len(text) > LONGEST_CELL else text or None))
        cell.data_type, cell.number_format = "s" if value else "n", "@"  # so what a person types there stays text too
        return cell

    try:
        yield lambda cells: sheet.append(list(map(cell_of, cells)))
        sheet.close()
    except BaseException:
        for _ in range(_CLOSINGS):
            with suppress(Exception):
                sheet.close()
        raise
    book.save(whole := io.BytesIO())  # a zip file that fails to write would fail again as it is collected
    file.write(whole.getbuffer())
