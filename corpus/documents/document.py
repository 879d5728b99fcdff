"""A document, and its own format: JSON Lines."""

import codecs
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from ...dsl.errors import InputError, input_error
from ...dsl.io.saved import saved_lines, unzipped
from ...dsl.text.fields import TEXT_FIELD, Content, whole_text
from .columns import TEXT_NAMES, Columns, is_prose

STANDARD_INPUT = Path("-")
MODEL_LABELLED = "model_labelled"
LONGEST_LINE = 64 << 20

_BATCH_DOCUMENTS, _BATCH_CHARACTERS = 1000, 500_000
_SHAPE = 'write one object a line, such as {"id": "1", "text": "...", "labels": ["a"]}'


class TableRow(NamedTuple):
    titles: list[str]
    cells: list[Any]
    delimiter: str
    """What stands between the cells, if the table is a text file."""


class Document(NamedTuple):
    id: str | int
    content: Content
    labels: tuple[str, ...] | None
    """None for a document that nobody has labelled; empty for one that is in no category."""
    file: str = ""
    line: int = 0
    row: dict[str, Any] | TableRow | None = None
    """All that it was read from: a JSON object, or a table's titles and cells."""


class Cell(str):
    """A label cell of a table, which may hold several labels."""


class ModelLabels(tuple[str, ...]):
    """Labels that a model gave, and no person has confirmed."""


class Position(str):
    """The line or row number that stands in for the id of a document that has none."""


class Bag(str):
    """A text that was made from counts of terms, so that its order means nothing."""


def as_model_labelled(documents: Iterable[Document]) -> Iterator[Document]:
    return (each if each.labels is None else each._replace(labels=ModelLabels(each.labels)) for each in documents)


def json_documents(path: Path, columns: Columns) -> Iterator[Document]:
    """One without an id gets its line number, or its place in an array."""
    file = "<stdin>" if path == STANDARD_INPUT else str(path)
    return (_document(row, columns, file, line) for line, row in json_rows(path))


def json_rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Stream the objects of a file, gzipped or not. A file that is one array is read whole."""
    file, is_first = "<stdin>" if path == STANDARD_INPUT else str(path), True
    for line, data in enumerate(lines := _lines(path, file), 1):
        if is_first and data.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"["):
            rows = _parsed(b"".join([data.removeprefix(codecs.BOM_UTF8), *lines]), file, line)
            yield from ((number, _object(row, file, number)) for number, row in enumerate(rows, 1))
        elif len(data) > LONGEST_LINE:
            raise input_error("document", f"this line is over {LONGEST_LINE >> 20} MiB", file, line)
        elif data := data.removeprefix(codecs.BOM_UTF8).strip():
            is_first = False
            yield line, _object(_parsed(data, file, line), file, line)


def _lines(path: Path, file: str) -> Iterator[bytes]:
    with unzipped(sys.stdin.buffer if path == STANDARD_INPUT else path, file) as stream:
        if path.is_file() and stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            yield from map(str.encode, saved_lines(path))
        else:
            yield from iter(partial(stream.readline, LONGEST_LINE + 1), b"")


def _parsed(data: bytes, file: str, line: int) -> Any:
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError as error:
        message = f"this is not JSON in UTF-8: {error.msg}"
        raise input_error("json", message, file, line + error.lineno - 1, fix=_SHAPE) from None


def _object(row: Any, file: str, line: int) -> dict[str, Any]:
    if not isinstance(row, dict):
        raise input_error("document", "this is not a JSON object", file, line, fix=_SHAPE)
    return row


def _document(row: dict[str, Any], columns: Columns, file: str, line: int) -> Document:
    identifier = row.get(columns.id or "id", row.get("id", row.get("document_id", Position(line))))
    labels = row.get(columns.labels or "labels", row.get("labels", row.get("label")))
    if labels is None and isinstance(subjects := row.get("subjects"), list):  # Annif's
        labels = [each.get("uri") or each.get("label") if isinstance(each, dict) else each for each in subjects]
    if type(identifier) not in (str, int, Position):
        raise input_error("document", 'an "id" is a string or a whole number', file, line, fix=_SHAPE)
    if labels is not None:
        labels = labels if isinstance(labels, list) else [labels]
        if not all(type(label) in (str, int) for label in labels):
            raise input_error("document", '"labels" is a list of category ids', file, line, fix=_SHAPE)
        labels = tuple(filter(None, (str(label).strip() for label in labels)))
        refuse_flags(labels, file, line)
        labels = ModelLabels(labels) if row.get(MODEL_LABELLED) is True else labels
    return Document(identifier, _content(row, columns, file, line), labels, file, line, row)


def refuse_flags(labels: Sequence[str], file: str, line: int) -> None:
    """A list such as `[1, 0, 0]` would give the categories 0 and 1."""
    if len(labels) > 2 and set(labels) <= {"0", "1", "0.0", "1.0", "True", "False"}:
        message, fix = "these labels are 0/1 flags without names", "list the categories, or give each a 0/1 column"
        raise input_error("label", message, file, line, fix=fix)


def _content(row: dict[str, Any], columns: Columns, file: str, line: int) -> Content:
    if not (columns.texts or "fields" in row or "title" in row) and isinstance(row.get("text"), str):
        return row["text"]
    keys = [key for key in columns.texts if key in row] or [key for key in (TEXT_FIELD,) if key in row]
    keys = keys or [key for key in row if key.casefold() in TEXT_NAMES and isinstance(row[key], str | None)]
    if not (keys or "fields" in row) and "title" in row:
        others = {key: value for key, value in row.items() if key not in ("title", "label", "labels", columns.labels)}
        if unread := next((key for key, value in others.items() if is_prose(value)), None):
            message, fix = f'"{unread}" looks like text, and would not be read', "name the text with --text-column"
            raise input_error("document", message, file, line, fix=fix)
    fields, texts = row.get("fields") or {}, [row[key] for key in keys if row[key] is not None]
    if isinstance(fields, dict) and all(isinstance(text, str) for text in texts):
        given = [*fields.items(), ("title", None if "title" in keys else row.get("title"))]
        content = {name: text for name, text in given if text is not None}
        content |= {TEXT_FIELD: "\n\n".join(texts)} if texts or (keys and not content) else {}
        if content and all(isinstance(text, str) for text in content.values()):
            return content
    message = 'a document needs a "text"; it, a "title" and any other "fields" are strings'
    raise input_error("document", message, file, line, fix=_SHAPE)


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
