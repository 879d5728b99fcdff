"""Tags as a spreadsheet: the rows of the input, with more columns."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from typing import IO, Any

import orjson

from ...dsl.errors import input_error
from ...dsl.io.sheets import Formatted
from ...dsl.tagging.results import Results, Tag
from ...dsl.text.fields import TEXT_FIELD, Content
from ..documents.answers import CONFIRMED, LABELS, RANKED_CODE, REVISION
from ..documents.columns import TAG_COLUMNS, TEXT_NAMES
from ..documents.document import Document, TableRow
from .request import Request
from .sheets import LONGEST_CELL, MOST_COLUMNS, MOST_ROWS, length_in_excel, sheet_writer

_BETWEEN, _MOST_REASONS = " | ", 3
_MOST_OURS = 9  # columns, beside those of the ranks
_RANK_COLUMNS = (RANKED_CODE, "ranked_name", "ranked_score")
_WIDE, _NARROW = 40, 14  # characters, of a column of text and of any other
_FIRST_YEAR = 1900  # that Excel has dates for
_EXACT_DIGITS = 15  # a spreadsheet rounds a longer number


class Table:
    """It reads the documents once first, for their columns. Raises InputError if they cannot fit a workbook."""

    needed_of = staticmethod(list[Document])

    @staticmethod
    def texts_of(documents: list[Document]) -> list[Content]:
        return [document.content for document in documents]

    def __init__(self, request: Request, documents: Iterable[Document], suffix: str) -> None:
        self.request = request
        self._suffix = suffix.lower()
        self._columns = dict[tuple[str, int], None]()
        self.count = 0
        self._delimiter, self._point = ",", "."
        for self.count, document in enumerate(documents, 1):
            self._columns |= dict.fromkeys(cells := _cells_of(document))
            if self._suffix == ".xlsx":
                self._refuse_too_large(document, cells)
            elif isinstance(document.row, TableRow) and document.row.delimiter == ";":
                self._delimiter, self._point = ";", ","  # as the spreadsheet program that saved it expects

    @property
    def header(self) -> list[str]:
        """One of our columns gets a number if the input has its title already."""
        titles = [title for title, _ in self._columns]
        taken = {title.strip().casefold() for title in titles}
        ours = list(TAG_COLUMNS)
        ours += ["boundary"] * self.request.selection.boundary + ["reasons"] * self.request.reasons
        ours += ["region", CONFIRMED, LABELS] * bool(self.request.selection.top)
        ours += (f"{title}_{i + 1}" for i in range(self.request.selection.top) for title in _RANK_COLUMNS)
        ours.append(REVISION)
        endings = ("", *(f"_{i}" for i in range(2, len(taken) + 3)))
        number = next(n for n in endings if taken.isdisjoint(each + n for each in ours))
        return titles + [each + number for each in ours]

    def encode(self, documents: list[Document], parts: list[Results]) -> list[list[Any]]:
        rows, rest = [], iter(documents)
        for part in parts:
            tag_lists = part.tag_lists()
            boundaries = part.boundary_lists() if self.request.selection.boundary else [None] * len(tag_lists)
            rankings = part.ranked_lists() if part.ranked else [[]] * len(tag_lists)
            for tags, boundary, ranked, document in zip(tag_lists, boundaries, rankings, rest, strict=False):
                cells, ours = _cells_of(document), self._tag_cells(tags, boundary) + self._rank_cells(ranked, tags)
                rows.append([*(cells.get(column, "") for column in self._columns), *ours, self.request.tagger.revision])
        return rows

    @contextmanager
    def writer(self, file: IO[bytes]) -> Iterator[Callable[[list[list[Any]]], object]]:
        widths = [_WIDE if "name" in title.lower() or title.lower() in TEXT_NAMES else _NARROW for title in self.header]
        with sheet_writer(file, self._suffix, widths, self._delimiter, self.count) as write:
            write(self.header)
            yield lambda rows: list(map(write, rows))

    def _tag_cells(self, tags: list[Tag], boundary: list[Tag] | None) -> list[Any]:
        name = self.request.tagger.name
        lists = [
            [tag.category for tag in tags],
            [name(tag.category) for tag in tags],
            [f"{tag.score:.3f}".replace(".", self._point) for tag in tags],
        ]
        lists += [] if boundary is None else [[name(tag.category) for tag in boundary]]
        lists += [list(map(self._reason, tags))] if self.request.reasons else []
        return [self._fitting(_BETWEEN.join(each)) for each in lists]

    def _rank_cells(self, ranked: list[Tag], tags: list[Tag]) -> list[Any]:
        """The first answer's region, two cells for a coder's answer, and three for each rank.

        In a workbook, a score is a number, by which people can sort and filter.
        """
        if not self.request.selection.top:
            return []
        first = next((tag for tag in tags if ranked and tag.category == ranked[0].category), None)
        cells: list[Any] = [(first.region or "tagged") if first else "untagged", "", ""]
        for category, score, _, _ in ranked:
            shown = round(score, 3) if self._suffix == ".xlsx" else f"{score:.3f}".replace(".", self._point)
            cells += category, self.request.tagger.name(category), shown
        return cells + [""] * (len(_RANK_COLUMNS) * (self.request.selection.top - len(ranked)))

    def _reason(self, tag: Tag) -> str:
        assert tag.reasons, "they were asked for"
        rules = [rule.text for rule in tag.reasons.rules] or [cue.term for cue in tag.reasons.cues if cue.log_odds > 0]
        below = self.request.tagger.name(tag.reasons.lifted_by or tag.category)
        why = ", ".join(rules[:_MOST_REASONS]) or f"above {below}"
        slips = "".join(dict.fromkeys(f', reading "{each.typed}" as "{each.read_as}"' for each in tag.reasons.slips))
        return f"{self.request.tagger.name(tag.category)}: {why}{slips}"

    def _fitting(self, cell: str) -> str:
        is_too_long = self._suffix == ".xlsx" and length_in_excel(cell) > LONGEST_CELL
        return f"{cell[: LONGEST_CELL // 2 - 1]}…" if is_too_long else cell

    def _refuse_too_large(self, document: Document, cells: dict[tuple[str, int], Any]) -> None:
        longest = max((length_in_excel(each) for each in cells.values() if isinstance(each, str)), default=0)
        most_columns = MOST_COLUMNS - _MOST_OURS - len(_RANK_COLUMNS) * self.request.selection.top
        for size, limit, what in (
            (longest, LONGEST_CELL, "characters in a cell"),
            (self.count, MOST_ROWS - 1, "rows"),
            (len(self._columns), most_columns, "columns"),
        ):
            if size > limit:
                message, fix = f"a workbook holds at most {limit:,} {what}, and this needs more", "write a .csv file"
                raise input_error("sheet", message, document.file, document.line, fix=fix)


def _cells_of(document: Document) -> dict[tuple[str, int], Any]:
    """By title, and by how many earlier columns have that title too."""
    fields = {TEXT_FIELD: document.content} if isinstance(document.content, str) else document.content
    plain = {"id": document.id, **fields} | ({"labels": _BETWEEN.join(document.labels)} if document.labels else {})
    cells, seen = {}, Counter[str]()
    row = document.row or plain
    for title, value in row.items() if isinstance(row, dict) else zip(row.titles, row.cells, strict=False):
        cells[title, seen[title]] = _cell(value)
        seen[title] += 1
    return cells


def _cell(value: Any) -> Any:
    """What a spreadsheet can hold without changing it."""
    if isinstance(value, Formatted):
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < 10**_EXACT_DIGITS:
        return int(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else "" if math.isnan(value) else str(value)
    if isinstance(value, int):
        return value if abs(value) < 10**_EXACT_DIGITS else str(value)
    if isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None):
        return str(value) if isinstance(value, date) and value.year < _FIRST_YEAR else value
    return "" if value is None else orjson.dumps(value, str).decode() if isinstance(value, list | dict) else str(value)
