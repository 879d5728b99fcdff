"""People's corrections of documents' labels. A folder keeps them, and every training applies them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from ...dsl.errors import input_error
from ...dsl.text.fields import text_digest
from .document import Document, Position, json_rows


class _Correction(NamedTuple):
    id: str | None
    digest: str | None
    source: str | None
    """The file in which the document had that id, as a path from the rule folder."""
    labels: tuple[str, ...]
    file: str
    line: int
    is_complete: bool
    """Whether it came with its digest, as those from the report do."""


class Corrections:
    """The corrections in a folder's file, and after them those in new files. The last one for a document counts."""

    def __init__(self, stored: Path, new: Sequence[Path] = (), unsaved: Sequence[Any] = ()) -> None:
        self._all = list(_read(stored)) if stored.exists() else []
        self._all += (_correction(row, stored, 0) for row in unsaved)
        self._stored = len(self._all)
        self._folder, self._source_of = stored.parent, cache(lambda file: _source(file, stored.parent))
        self._all += (each for path in new for each in _read(path))
        self._found: dict[int, dict[str, Document]] = defaultdict(dict)  # by correction, and then by digest
        self.applied = 0
        """How many documents were corrected."""

    def apply(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The documents, with their corrected labels."""
        by_key: dict[tuple[str | None, ...], list[int]] = defaultdict(list)
        for i, each in enumerate(self._all):
            by_key[(each.digest,) if each.digest else (each.id, each.source)].append(i)  # exports reuse their ids
        for document in documents:
            if self._all:
                digest, identifier = text_digest(document.content), str(document.id)
                source = None if isinstance(document.id, Position) else self._source_of(document.file)
                keys = (digest,), (identifier, None), (identifier, source)
                found = (i for key in keys for i in by_key.get(key, ()))
                # A copy of the text, with an id of its own in the same file, is another document.
                is_here = {i: bool(source) and self._all[i].source == source for i in found}
                if places := [i for i in is_here if not is_here[i] or self._all[i].id == identifier]:
                    for i in places:
                        self._found[i].setdefault(digest, document._replace(content=""))
                    labels, file, line = self._all[max(places)][3:6]
                    document, self.applied = document._replace(labels=labels, file=file, line=line), self.applied + 1
            yield document

    def keys(self) -> tuple[list[int], list[str]]:
        """The digests, as numbers, and the ids of which a document must have one to be corrected."""
        digests = (each.digest for each in self._all if each.digest and re.fullmatch("[0-9a-f]{16}", each.digest))
        ids = [each.id for each in self._all if each.id is not None and not each.digest]
        return [int(each, 16) for each in digests], ids

    @property
    def idle(self) -> int:
        """How many corrections have found no document."""
        return len(self._all) - len(self._found)

    def fingerprints(self) -> dict[int, dict[str, Any]]:
        """By line of the folder's file: what completes a correction that a person wrote there with only an id."""
        return {
            self._all[i].line: _row(document, digest, self._all[i].labels, self._folder)
            for i, found in self._found.items()
            for digest, document in found.items()
            if i < self._stored and not self._all[i].digest
        }

    def new_rows(self) -> list[dict[str, Any]]:
        """What to store for the new corrections, once all documents have passed. Raises InputError."""
        rows, latest = [], {(each.id, each.digest): each.labels for each in self._all[: self._stored]}
        for i, each in enumerate(self._all):
            found, is_new = self._found.get(i, {}), i >= self._stored
            own = [_row(document, digest, each.labels, self._folder) for digest, document in found.items()]
            if is_new and each.is_complete and not found:  # its document is in another corpus
                place = {"id": each.id, "file": each.source} if each.source else {}
                own = [place | {"digest": each.digest, "labels": each.labels}]
            elif len(found) != 1 if is_new else len(found) > 1 and not each.digest:
                message = f"a correction is for one document, and {len(found)} fit this one"
                fix = 'give the "id" or the "text" of a document in the corpus'
                raise input_error("correction", message, each.file, each.line, fix=fix)
            for row in own if is_new else ():
                if latest.get(key := (str(row["id"]) if "id" in row else None, row["digest"])) != each.labels:
                    rows.append(row)
                latest[key] = each.labels
        return rows


def correction_of(document: Document, labels: Sequence[str], folder: Path) -> dict[str, Any]:
    """A row for the corrections of a rule folder."""
    return _row(document, text_digest(document.content), labels, folder)


def with_corrections(stored: str, rows: Sequence[dict[str, Any]], fuller: Mapping[int, dict[str, Any]] = {}) -> str:
    """The text of a folder's corrections, with more rows, and with more keys in some of its lines."""
    lines = stored.split("\n")
    for number, keys in fuller.items() if stored.lstrip()[:1] == "{" else ():
        lines[number - 1] = orjson.dumps(orjson.loads(lines[number - 1]) | keys).decode()
    lines = [*filter(None, lines), *(orjson.dumps(row).decode() for row in rows)]
    return "".join(f"{line}\n" for line in lines)


def _row(document: Document, digest: str, labels: Sequence[str], folder: Path) -> dict[str, Any]:
    place = {} if isinstance(document.id, Position) else {"id": document.id, "file": _source(document.file, folder)}
    return place | {"digest": digest, "labels": list(labels)}


def _source(file: str, folder: Path) -> str:
    return Path(os.path.relpath(file or ".", folder)).as_posix()


def _read(path: Path) -> Iterator[_Correction]:
    return (_correction(row, path, line) for line, row in json_rows(path))


def _correction(row: dict[str, Any], path: Path, line: int) -> _Correction:
    if not is_correction(row):
        message = 'a correction needs a list of "labels", and the "id" or the "text" of a document'
        raise input_error("correction", message, path, line)
    digest = row.get("digest") or (text_digest(row["text"]) if row.get("text") else None)
    identifier, labels = None if row.get("id") is None else str(row["id"]), tuple(map(str, row["labels"]))
    return _Correction(identifier, digest, row.get("file"), labels, str(path), line, bool(row.get("digest")))


def is_correction(row: dict[str, Any]) -> bool:
    return (
        isinstance(row.get("labels"), list)
        and all(isinstance(row.get(key, ""), str) for key in ("digest", "text", "file"))
        and bool(row.get("id") is not None or row.get("digest") or row.get("text"))
    )
