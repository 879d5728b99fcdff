"""Documents from a table."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...dsl.errors import input_error
from ...dsl.io.sheets import Row, Table, column_key, find_table, read_rows, refuse_formulas, saved_cells, unguarded
from .answers import CONFIRMED, FIELD, LABELS, PROPOSED, questions_in
from .columns import ID_NAMES, LABEL_NAMES, TAG_COLUMNS, TEXT_NAMES, TITLE_NAMES, Columns, is_prose
from .document import MODEL_LABELLED, Cell, Document, ModelLabels, Position, TableRow

_URIS = re.compile(r"(?:<\w+:[^\s<>]+>\s*)+")
# As data frames, databases and Excel write it.
_MISSING = {"", "nan", "NaN", "NULL", "null", "\\N", "<NA>", "N/A", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!"}
_SAMPLE_ROWS = 200
_TRUTHS: dict[str, bool] = dict.fromkeys(("1", "1.0", "true", "yes"), True)
_TRUTHS |= dict.fromkeys(("0", "0.0", "false", "no", ""), False)


def table_documents(path: Path, columns: Columns, guesses: list[str], needs_text: bool = True) -> Iterator[Document]:
    """Adds to `guesses` which sheet and which columns it reads."""
    merit = partial(_merit, columns, needs_text)
    rows = read_rows(path, merit=merit)
    head, table = list(islice(rows, _SAMPLE_ROWS)), find_table(rows, merit, path)
    guesses += [f'sheet "{rows.sheet}"'] * bool(rows.sheet)
    if not (table and sum(map(bool, table.header)) > 1) and (first := _annif_start(head)) is not None:
        guesses.append("Annif's form")
        for number, (line, cells) in enumerate(islice(rows, first, None), 1):
            yield Document(Position(number), cells[0], _uris(cells[1:2]), str(path), line)
        return
    if table is None:
        found = ", ".join(map(str, head[0][1][:10])) if head else "nothing"
        message = f"no column is named {' or '.join(columns.texts) or 'text'}; the first row has {found}"
        fix = "name it with --text-column"
        raise input_error("column", message, path, head[0][0] if head else 1, fix=fix)
    questions = questions_in(table.titles)
    is_picked = bool(questions and not questions.ours)
    columns = Columns() if is_picked else columns  # the options are for the other files
    if questions and questions.ours:  # the input's own columns are read as they were for tagging
        table = table._replace(header=["" if i in questions.ours else key for i, key in enumerate(table.header)])
        is_there = column_key(columns.labels or "-") in filter(None, table.header)
        columns = columns._replace(labels=columns.labels if is_there else None, targets=(), needs_labels=False)
    find = _Finder(table, path)
    bodies = list(map(find.named, columns.texts))
    if needs_text and not bodies and (usual := find.one(None, TEXT_NAMES, "--text-column")) is not None:
        bodies = [usual]
    has_label = not columns.targets and (columns.needs_labels or columns.labels)
    label = find.one(columns.labels, LABEL_NAMES, "--label-column") if has_label else None
    identifier = find.one(columns.id, ID_NAMES if needs_text else (*ID_NAMES, "document"), "--id-column")
    named = {column_key(name): find.named(name) for name in columns.fields}
    if not named and (title := find.one(None, TITLE_NAMES, "--field-column")) not in (None, *bodies):
        named = {"title": title}
    targets = list(map(find.named, columns.targets))
    if is_picked:  # what `pick` wrote has a column for each field
        named = {title.removeprefix(FIELD): i for i, title in enumerate(table.titles) if title.startswith(FIELD)}
    mark = table.header.index(key) if (key := column_key(MODEL_LABELLED)) in table.header else None
    is_our_own = label is not None and not columns.labels and table.header[label : label + 3] == list(TAG_COLUMNS)
    others = set(range(len(table.header))) - {*bodies, identifier, label, mark}
    others -= {*named.values(), *targets, *(questions.ours if questions else ())}
    sample = {i: [cells[i] for _, cells in islice(table.rows, _SAMPLE_ROWS)] for i in sorted(others)}
    if needs_text and not (columns.texts or columns.fields) and "text" not in table.header:
        unread = {i: cells for i, cells in sample.items() if table.header[i].rstrip("0123456789") not in LABEL_NAMES}
        _refuse_unread_text(table, unread, bodies, path)
    if label is not None and not columns.labels:
        stem = table.header[label].rstrip("0123456789")
        for more in (i for i in sample if table.header[i].rstrip("0123456789") == stem and any(sample[i])):
            message, fix = f"the column {table.titles[more]} looks like more labels", "join them, or use --label-column"
            raise input_error("column", message, path, fix=fix)
    if label is None and not targets and columns.needs_labels:
        targets = _targets_among(others, table)
        if len(targets) <= 2 and any(_could_be_labels(cells) for i, cells in sample.items() if i not in targets):
            targets = []  # a flag such as `reviewed` is no category
    read = {"text": [*named.values(), *bodies], "labels": targets or [label], "ids": [identifier]}
    read["labels"] += [questions.confirmed, questions.labels] if questions and questions.ours else []
    for what, places in read.items():
        titles = [table.titles[i] for i in places if i is not None]
        guesses += [f"{what} from {', '.join(titles[:5])}{' and more' * (len(titles) > 5)}"] * bool(titles)
    if is_our_own and mark is None:
        guesses.append("the labels as a model's until --label-column names them, since `tag` wrote them")
    used = [i for places in read.values() for i in places if i is not None] if rows.sheet else []
    for number, (line, cells) in enumerate(table.rows, 1):
        if used:
            refuse_formulas((line, cells), used, path)
        row = TableRow(table.titles, saved_cells(cells), rows.delimiter)
        answer = questions.answer(cells, str(path), line, columns.counts_rejections) if questions else ""
        cells = [unguarded(each) if isinstance(each, str) else each for each in cells] if questions else cells
        content = "\n\n".join(filter(None, (str(cells[i]) for i in bodies)))
        content = {name: str(cells[i or 0]) for name, i in named.items()} | {"text": content} if named else content
        if answer != "" or is_picked:
            labels = _labels(answer, columns.separator)
        elif targets:
            labels = tuple(table.titles[i] for i in targets if _truth(cells[i], table.titles[i], path, line))
        else:
            labels = None if label is None else _labels(cells[label], columns.separator)
        if labels is not None and answer == "":
            is_models = is_our_own if mark is None else _truth(cells[mark], table.titles[mark], path, line)
            labels = ModelLabels(labels) if is_models else labels
        key = Position(number) if identifier is None else str(cells[identifier])
        yield Document(key, content, labels, str(path), line, row)


class _Finder(NamedTuple):
    table: Table
    path: Path

    def named(self, name: str) -> int:
        if self.table.header.count(column_key(name)) != 1:
            is_repeated = column_key(name) in self.table.header
            fix = "rename all but one" if is_repeated else f"the columns are {', '.join(self.table.titles)}"
            raise input_error("column", f"not exactly one column is named {name}", self.path, fix=fix)
        return self.table.header.index(column_key(name))

    def one(self, name: str | None, usual: tuple[str, ...], option: str) -> int | None:
        if name or usual[0] in self.table.header:
            return self.named(name or usual[0])
        found = [i for i, key in enumerate(self.table.header) if key in usual]
        if len(found) > 1:
            message = f"the columns {' and '.join(self.table.titles[i] for i in found)} could each be the {usual[0]}"
            raise input_error("column", message, self.path, fix=f"choose with {option}")
        return found[0] if found else None


def _refuse_unread_text(table: Table, unread: dict[int, list[object]], bodies: list[int], path: Path) -> None:
    """Stop if a column of prose would be passed over for a title, or for a much shorter column."""
    read = sum(len(str(cells[i])) for _, cells in islice(table.rows, _SAMPLE_ROWS) for i in bodies)
    for i, cells in unread.items():
        if any(map(is_prose, cells)) and sum(len(str(cell)) for cell in cells) > 3 * read:
            what = table.titles[bodies[0]] if bodies else "the title"
            message = f"the column {table.titles[i]} looks like text, and only {what} would be read"
            raise input_error("column", message, path, fix="name the text with --text-column")


def _could_be_labels(cells: list[object]) -> bool:
    distinct = {str(cell) for cell in cells if any(map(str.isalpha, str(cell)))}
    return 1 < len(distinct) < len(cells)


def _merit(columns: Columns, needs_text: bool, header: list[str]) -> int:
    """A header has a column for the text. One with other known columns too beats a title that looks like one."""
    if not needs_text:
        return bool({*ID_NAMES, "document"} & set(header))
    if {PROPOSED, CONFIRMED, LABELS, "text"} <= set(header):
        return 3
    texts = set(map(column_key, columns.texts)) or set(TEXT_NAMES)
    named = (column_key(name) for name in (columns.labels, columns.id, *columns.fields, *columns.targets) if name)
    has_text, known = bool(texts & set(header)), set(header) & {*texts, *TITLE_NAMES, *LABEL_NAMES, *ID_NAMES, *named}
    has_title = not columns.texts and bool(known & set(TITLE_NAMES))
    return has_text + min(2, len(known)) if has_text or has_title else 0


def _annif_start(head: list[Row]) -> int | None:
    """Where the documents start, if the rows are in Annif's headless form. An empty row ends a title."""
    first = next((i for i, (_, cells) in enumerate(head) if len(cells) > 1 and _URIS.fullmatch(str(cells[1]))), None)
    if first is None:
        return None
    return max((i for i in range(1, first + 1) if head[i][0] > head[i - 1][0] + 1), default=0)


def _targets_among(columns: set[int], table: Table) -> list[int]:
    """The columns that have a title, are not empty, and hold only truth values."""
    possible, filled = {column for column in columns if table.titles[column]}, set[int]()
    for _, cells in table.rows:
        if not (possible := {column for column in possible if str(cells[column]).lower() in _TRUTHS}):
            break
        filled.update(column for column in possible if cells[column])
    return sorted(possible & filled)


def _truth(cell: object, title: str, path: Path, line: int) -> bool:
    if str(cell).lower() not in _TRUTHS:
        raise input_error("target", f"{title} is {cell!r}", path, line, fix="write 0 or 1")
    return _TRUTHS[str(cell).lower()]


def _labels(cell: str | list[str], separator: str | None) -> tuple[str, ...] | None:
    if isinstance(cell, list):
        return tuple(cell)
    if cell in _MISSING:
        return None
    if _URIS.fullmatch(cell):
        return _uris([cell])
    return tuple(filter(None, map(str.strip, cell.split(separator)))) if separator else (Cell(cell),)


def _uris(cells: list[str]) -> tuple[str, ...]:
    return tuple(uri.strip("<>") for cell in cells for uri in cell.split())
