"""A document, and its own format: JSON Lines."""

import codecs
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from ...dsl.errors import Diagnostic, InputError
from ...dsl.language.syntax import TEXT_FIELD
from ...dsl.saved import unzipped
from ...dsl.text.texts import Content

STANDARD_INPUT = Path("-")
LONGEST_LINE = 64 << 20

_BATCH_DOCUMENTS, _BATCH_CHARACTERS = 1000, 500_000
_SHAPE = 'write one object a line, such as {"id": "1", "text": "...", "labels": ["a"]}'


class Document(NamedTuple):
    id: str | int
    content: Content
    labels: tuple[str, ...] | None
    """None for a document that nobody has labelled; empty for one that is in no category."""
    file: str = ""
    line: int = 0


class Cell(str):
    """A label cell of a table, which may hold several labels."""


class Position(str):
    """The line or row number that stands in for the id of a document that has none."""


class Bag(str):
    """A text that was made from counts of terms, so that its order means nothing."""


def json_documents(path: Path) -> Iterator[Document]:
    """One without an id gets its line number."""
    file = "<stdin>" if path == STANDARD_INPUT else str(path)
    return (_document(row, file, line) for line, row in json_rows(path))


def json_rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Stream the objects of a file, gzipped or not."""
    file = "<stdin>" if path == STANDARD_INPUT else str(path)
    for line, data in enumerate(_lines(path, file), 1):
        if len(data) > LONGEST_LINE:
            raise InputError(Diagnostic("document", f"this line is over {LONGEST_LINE >> 20} MiB", file, line))
        if data := data.removeprefix(codecs.BOM_UTF8).strip():
            yield line, _object(data, file, line)


def _lines(path: Path, file: str) -> Iterator[bytes]:
    with unzipped(sys.stdin.buffer if path == STANDARD_INPUT else path, file) as stream:
        yield from iter(partial(stream.readline, LONGEST_LINE + 1), b"")


def _object(data: bytes, file: str, line: int) -> dict[str, Any]:
    try:
        row = orjson.loads(data)
    except orjson.JSONDecodeError as error:
        raise InputError(
            Diagnostic("json", f"this is not JSON in UTF-8: {error.msg}", file, line, fix=_SHAPE)
        ) from None
    if not isinstance(row, dict):
        raise InputError(Diagnostic("document", "this is not a JSON object", file, line, fix=_SHAPE))
    return row


def _document(row: dict[str, Any], file: str, line: int) -> Document:
    identifier, labels = row.get("id", row.get("document_id", Position(line))), row.get("labels", row.get("label"))
    if labels is None and isinstance(subjects := row.get("subjects"), list):  # Annif's
        labels = [each.get("uri") or each.get("label") if isinstance(each, dict) else each for each in subjects]
    if type(identifier) not in (str, int, Position):
        raise InputError(Diagnostic("document", 'an "id" is a string or a whole number', file, line, fix=_SHAPE))
    if labels is not None:
        labels = labels if isinstance(labels, list) else [labels]
        if not all(type(label) in (str, int) for label in labels):
            raise InputError(Diagnostic("document", '"labels" is a list of category ids', file, line, fix=_SHAPE))
        labels = tuple(filter(None, (str(label).strip() for label in labels)))
    return Document(identifier, _content(row, file, line), labels, file, line)


def _content(row: dict[str, Any], file: str, line: int) -> Content:
    if "fields" not in row and "title" not in row and isinstance(row.get("text"), str):
        return row["text"]
    fields = row.get("fields") or {}
    if isinstance(fields, dict):
        given = [*fields.items(), *((name, row.get(name)) for name in ("title", TEXT_FIELD))]
        content = {name: text for name, text in given if text is not None}
        if content and all(isinstance(text, str) for text in content.values()):
            return content
    message = 'a document needs a "text"; it, a "title" and any other "fields" are strings'
    raise InputError(Diagnostic("document", message, file, line, fix=_SHAPE))


def whole_text(content: Content) -> str:
    return content if isinstance(content, str) else "\n".join(content.values())


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Lists that are long enough to tag at full speed, and short enough to keep memory constant."""
    batch: list[Document] = []
    characters = 0
    try:
        for document in documents:
            batch.append(document)
            characters += len(whole_text(document.content))
            if len(batch) == _BATCH_DOCUMENTS or characters >= _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    except InputError:
        if batch:
            yield batch  # so that the results reach right up to the bad line
        raise
    if batch:
        yield batch
