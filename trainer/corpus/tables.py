"""Documents from a table."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...dsl.errors import Diagnostic, InputError
from ...dsl.sheets import Row, Table, column_key, find_table
from .document import Cell, Document, Position

_TEXTS = ("text", "content", "body", "document", "abstract", "description", "message", "comment", "review", "sentence")
_URIS = re.compile(r"(?:<\w+:[^\s<>]+>\s*)+")
_TITLES = ("title", "headline")
_LABELS = (
    "labels",
    "label",
    "categories",
    "category",
    "classes",
    "class",
    "tags",
    "tag",
    "topics",
    "topic",
    "target",
    "subjects",
)
_IDS = ("id", "docid", "documentid", "key")
_TRUTHS = {
    "1": True,
    "1.0": True,
    "true": True,
    "yes": True,
    "0": False,
    "0.0": False,
    "false": False,
    "no": False,
    "": False,
}


class Columns(NamedTuple):
    """Those that a person named. Others are found by their usual names."""

    texts: tuple[str, ...] = ()
    labels: str | None = None
    id: str | None = None
    fields: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    separator: str | None = None
    """Between several labels in a cell."""


def table_documents(rows: Iterable[Row], path: Path, columns: Columns, needs_text: bool = True) -> Iterator[Document]:
    head = list(islice(rows, 20))
    uris = [i for i, (_, cells) in enumerate(head) if len(cells) > 1 and _URIS.fullmatch(str(cells[1]))]
    if uris and not any(column_key(str(cells[0])) in (*_TEXTS, *_IDS) for _, cells in head[: uris[0]]):
        # Annif's form, which has no header.
        for number, (line, cells) in enumerate(islice(rows, uris[0], None), 1):
            yield Document(Position(number), cells[0], _uris(cells[1:2]), str(path), line)
        return
    texts = (
        list(map(column_key, columns.texts))
        if columns.texts
        else (*_TEXTS, *_TITLES)
        if needs_text
        else (*_IDS, "document")
    )
    table = find_table(
        rows, lambda header: set(header) & set(texts) and (sum(map(bool, header)) > 1 or _is_narrow(rows)), path
    )
    if table is None:
        found = ", ".join(map(str, head[0][1][:10])) if head else "nothing"
        message, fix = (
            f"no column is named {' or '.join(columns.texts) or 'text'}; the first row has {found}",
            "name it with --text-column",
        )
        raise InputError(Diagnostic("column", message, str(path), head[0][0] if head else 1, fix=fix))
    find = _Finder(table, path)
    bodies = list(map(find.named, columns.texts))
    if needs_text and not bodies and (usual := find.one(None, _TEXTS, "--text-column")) is not None:
        bodies = [usual]
    label = None if columns.targets else find.one(columns.labels, _LABELS, "--label-column")
    identifier = find.one(columns.id, _IDS if needs_text else (*_IDS, "document"), "--id-column")
    named = {column_key(name): find.named(name) for name in columns.fields}
    if not named and (title := find.one(None, _TITLES, "--field-column")) not in (None, *bodies):
        named = {"title": title}
    targets = list(map(find.named, columns.targets))
    if label is None and not targets:
        others = set(range(len(table.header))) - {*bodies, identifier, *named.values()}
        targets = _targets_among(others, table)
    for number, (line, cells) in enumerate(table.rows, 1):
        content = "\n\n".join(filter(None, (str(cells[i]) for i in bodies)))
        content = {name: str(cells[i or 0]) for name, i in named.items()} | {"text": content} if named else content
        if targets:
            labels = tuple(table.titles[i] for i in targets if _truth(cells[i], table.titles[i], path, line))
        else:
            labels = None if label is None else _labels(cells[label], columns.separator)
        yield Document(
            Position(number) if identifier is None else str(cells[identifier]), content, labels, str(path), line
        )


class _Finder(NamedTuple):
    table: Table
    path: Path

    def named(self, name: str) -> int:
        if self.table.header.count(column_key(name)) != 1:
            fix = f"the columns are {', '.join(self.table.titles)}"
            raise InputError(Diagnostic("column", f"not exactly one column is named {name}", str(self.path), fix=fix))
        return self.table.header.index(column_key(name))

    def one(self, name: str | None, usual: tuple[str, ...], option: str) -> int | None:
        if name or usual[0] in self.table.header:
            return self.named(name or usual[0])
        found = [i for i, key in enumerate(self.table.header) if key in usual]
        if len(found) > 1:
            message = f"the columns {' and '.join(self.table.titles[i] for i in found)} could each be the {usual[0]}"
            raise InputError(Diagnostic("column", message, str(self.path), fix=f"choose with {option}"))
        return found[0] if found else None


def _is_narrow(rows: Iterable[Row]) -> bool:
    return all(sum(map(bool, cells)) == 1 for _, cells in rows)


def _targets_among(columns: set[int], table: Table) -> list[int]:
    """Those that have a title, are not empty, and hold only truth values."""
    possible, filled = {column for column in columns if table.titles[column]}, set[int]()
    for _, cells in table.rows:
        if not (possible := {column for column in possible if str(cells[column]).lower() in _TRUTHS}):
            break
        filled.update(column for column in possible if cells[column])
    return sorted(possible & filled)


def _truth(cell: object, title: str, path: Path, line: int) -> bool:
    if str(cell).lower() not in _TRUTHS:
        raise InputError(Diagnostic("target", f"{title} is {cell!r}", str(path), line, fix="write 0 or 1"))
    return _TRUTHS[str(cell).lower()]


def _labels(cell: str | list[str], separator: str | None) -> tuple[str, ...] | None:
    if isinstance(cell, list):
        return tuple(cell)
    if not cell:
        return None
    return tuple(filter(None, map(str.strip, cell.split(separator)))) if separator else (Cell(cell),)


def _uris(cells: list[str]) -> tuple[str, ...]:
    return tuple(uri.strip("<>") for cell in cells for uri in cell.split())
