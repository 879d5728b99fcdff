"""Finds in an xlsx file what the reader of values drops: formats, dates before 1900, and formulas without a value."""

import io
import posixpath
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from xml.etree import ElementTree
from zipfile import ZipFile

# Excel's own formats of numbers, which a file names by number alone.
_BUILT_IN = {"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%", "11": "0.00E+00"}
_BUILT_IN |= {"12": "# ?/?", "13": "# ??/??", "37": "#,##0_);(#,##0)", "38": "#,##0_);[Red](#,##0)", "49": "@"}
_BUILT_IN |= {"39": "#,##0.00_);(#,##0.00)", "40": "#,##0.00_);[Red](#,##0.00)", "48": "##0.0E+0"}
_FIRST_DAY = -693_593  # of the year 1
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s/>]")
_BELOW_ZERO = re.compile(rb'\ss="[1-9]\d*"(?: t="n")?><(?:\w+:)?v>-')


class Formula(str):
    """A formula that no spreadsheet program has run, so that the workbook has no value for it."""


def hidden_facts(data: bytes, sheet: str) -> Iterator[tuple[int, int, str | datetime]]:
    """The row and the column of a cell, from 0; and its number's format, a Formula, or the early date that it may be.

    A sheet that can have neither is not parsed. Elements go by their bare names, which Strict Open XML shares.
    """
    with ZipFile(io.BytesIO(data)) as book:
        parts = {name.lower().replace("\\", "/"): name for name in book.namelist()}

        def read(name: str) -> bytes:
            return book.read(parts[name.lower()])

        main = next(target for kind, target in _links(read("_rels/.rels"), "").values() if kind == "officeDocument")
        folder, name = posixpath.split(main)
        links = _links(read(posixpath.join(folder, "_rels", f"{name}.rels")), folder)
        entry = next(e for e in ElementTree.fromstring(read(main)).iterfind(".//{*}sheet") if e.get("name") == sheet)
        is_from_1904 = re.search(rb'date1904="(?:1|true)"', read(main))
        cells = read(links[next(value for key, value in entry.items() if key.endswith("}id"))][1])
        styles = next((read(part) for kind, part in links.values() if kind == "styles" and part.lower() in parts), None)
    formats = _formats(styles) if styles else {}
    is_styled = "0" in formats or any(re.search(rb"\ss=[\"']%b[\"'](?! t=\"[si])" % s.encode(), cells) for s in formats)
    if is_styled or _FORMULA.search(cells) or _BELOW_ZERO.search(cells):
        yield from _facts(cells, formats, datetime(1904, 1, 1) if is_from_1904 else datetime(1899, 12, 30))


def _links(text: bytes, folder: str) -> dict[str, tuple[str, str]]:
    """By id: the kind of a part, and its name in the file."""
    rows = ([each.get(key, "") for key in ("Id", "Type", "Target")] for each in ElementTree.fromstring(text))
    return {
        key: (kind.rpartition("/")[2], posixpath.normpath(posixpath.join(folder, target)).lstrip("/"))
        for key, kind, target in rows
    }


def _formats(styles: bytes) -> dict[str, str]:
    """By the number of each style that has one."""
    root = ElementTree.fromstring(styles)
    codes = _BUILT_IN | {each.get("numFmtId"): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/*")}
    listed = (codes.get(each.get("numFmtId")) for each in root.iterfind("{*}cellXfs/*"))
    return {str(style): code for style, code in enumerate(listed) if code and code.lower() != "general"}


def _facts(cells: bytes, formats: dict[str, str], day_zero: datetime) -> Iterator[tuple[int, int, str | datetime]]:
    row = 0
    for _, element in ElementTree.iterparse(io.BytesIO(cells)):
        if element.tag.rpartition("}")[2] != "row":
            continue
        row, column = int(element.get("r") or row + 1), 0
        for cell in element:
            column = _column(place) if (place := cell.get("r")) else column + 1
            values = {each.tag.rpartition("}")[2]: each.text for each in cell}
            if "f" in values and not (values.get("v") or "is" in values or ("v" in values and cell.get("t") == "str")):
                yield row - 1, column - 1, Formula(f"={values['f'] or ''}")
            elif cell.get("t", "n") == "n":
                if form := formats.get(cell.get("s", "0")):
                    yield row - 1, column - 1, form
                if _FIRST_DAY < (days := float(values.get("v") or 0)) < 0:
                    yield row - 1, column - 1, day_zero + timedelta(days)
        element.clear()


def _column(place: str) -> int:
    number = 0
    for letter in place.rstrip("0123456789").upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
