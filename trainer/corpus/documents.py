"""Reads documents from any of the formats, which a file's name and first line tell apart."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from ...dsl.errors import Diagnostic, InputError
from ...dsl.saved import read_saved_text, saved_lines, suffix_of
from ...dsl.sheets import WORKBOOKS, find_table, read_rows
from .document import STANDARD_INPUT, Bag, Document, Position, json_documents
from .tables import Columns, table_documents

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_LIBSVM = re.compile(r"\s*((?:[^\s:,]+(?:,\s*[^\s:,]+)*)?)((?:(?:^|\s+)\d+:\d*\.?\d+(?:[eE]-?\d+)?)*)\s*")
_MOST_REPEATS, _TELLING_LINES = 20, 20
_NO_COLUMNS = Columns()


def read_documents(paths: Iterable[Path], columns: Columns = _NO_COLUMNS) -> Iterator[Document]:
    """As a stream."""
    for path in paths:
        if path.is_dir():
            yield from _folder_documents(path)
        elif path == STANDARD_INPUT or suffix_of(path) in (".jsonl", ".ndjson", ".json") or not path.is_file():
            yield from json_documents(path)
        elif suffix_of(path) in (*WORKBOOKS, ".parquet"):
            yield from table_documents(read_rows(path), path, columns)
        else:
            yield from _text_documents(path, columns)


def _text_documents(path: Path, columns: Columns) -> Iterator[Document]:
    rest = ((number, line) for number, line in enumerate(saved_lines(path), 1) if line.strip())
    head = list(islice(rest, _TELLING_LINES))
    lines = chain(head, rest)
    if not head or head[0][1].lstrip().startswith("{"):
        yield from json_documents(path)
    elif _FASTTEXT_LABEL.search(head[0][1]):
        for number, line in lines:
            labels = tuple(_FASTTEXT_LABEL.findall(line)) or None
            yield Document(Position(number), _FASTTEXT_LABEL.sub("", line).strip(), labels, str(path), number)
    elif _is_libsvm([line for _, line in head if line.strip() != "Data"]):
        yield from (_libsvm_document(line, str(path), number) for number, line in lines if line.strip() != "Data")
    else:
        yield from table_documents(read_rows(path), path, columns)


def _is_libsvm(lines: list[str]) -> bool:
    return 2 * sum(bool((found := _LIBSVM.fullmatch(line)) and found[2]) for line in lines) >= max(len(lines), 1)


def _libsvm_document(line: str, file: str, number: int) -> Document:
    """Feature 12 is the word f12."""
    if not (found := _LIBSVM.fullmatch(line)):
        raise InputError(Diagnostic("libsvm", "this is not `label,label id:count …`", file, number))
    pairs = (pair.split(":") for pair in found[2].split())
    text = Bag(" ".join(_repeated(f"f{feature}", float(count)) for feature, count in pairs))
    return Document(Position(number), text, tuple(found[1].replace(",", " ").split()), file, number)


def _repeated(term: str, count: float) -> str:
    return " ".join([term] * int(min(max(count, count > 0), _MOST_REPEATS)))


def _folder_documents(folder: Path) -> Iterator[Document]:
    """The folders that a file is in are the path of its category."""
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        if (
            file.is_file()
            and not any(part[0] == "." for part in parts)
            and file.name not in ("Thumbs.db", "desktop.ini")
        ):
            yield Document(
                "/".join(parts), read_saved_text(file), (" > ".join(parts[:-1]),) if parts[1:] else None, str(file), 1
            )


def parsed_documents(documents: Path, pairs: Path, terms: Path, columns: Columns) -> tuple[list[Document], list[str]]:
    """From the paper's three tables. Also gives the terms of several words."""
    spelling = {key: term for _, (key, term) in _columns(terms, ("key", "termnum", "termid", "id"), ("term", "label"))}
    rows = list(table_documents(read_rows(documents), documents, columns, needs_text=False))
    known, held = {row.id for row in rows}, defaultdict(list)
    for line, (document, term, count) in _columns(
        pairs, ("document", "docid"), ("termnum", "termid", "term"), ("count", "")
    ):
        if document not in known or term not in spelling or not re.fullmatch(r"\d*\.?\d*", count) or count == ".":
            raise InputError(Diagnostic("pair", "this row's document, term or count is unknown", str(pairs), line))
        held[document].append(_repeated(spelling[term], float(count or 1)))
    phrases = sorted({term for term in spelling.values() if len(term.split()) > 1})
    # A word between the terms keeps two of them from passing for a phrase.
    return [row._replace(content=Bag((" 0 " if phrases else " ").join(held[row.id]))) for row in rows], phrases


def _columns(path: Path, *wanted: tuple[str, ...]) -> list[tuple[int, list[str]]]:
    """For each of `wanted`, the cell of the first of its names. The empty name makes it optional."""
    table = find_table(read_rows(path), lambda header: all(set(names) & {*header, ""} for names in wanted), path)
    if table is None:
        raise InputError(
            Diagnostic("column", f"this needs the columns {', '.join(each[0] for each in wanted)}", str(path), 1)
        )
    places = [
        next((table.header.index(name) for name in names if name and name in table.header), None) for names in wanted
    ]
    return [(line, ["" if place is None else cells[place] for place in places]) for line, cells in table.rows]
