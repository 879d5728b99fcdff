"""Reads a corpus into flat arrays, which the user's cache keeps for as long as the corpus's files stay the same."""

import re
import zlib
from array import array
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from ...corpus.documents.columns import Columns
from ...corpus.documents.document import Cell, Document, ModelLabels, Position, batches
from ...corpus.documents.folders import corpus_files
from ...corpus.documents.reading import read_documents
from ...corpus.parallel.workers import Workers
from ...corpus.words.stream import read_stream
from ...dsl.io.cache import Shelf, code_digest, digest
from ...dsl.io.files import file_stamp
from ...dsl.native.arrays import Array, grouped, starts_of
from ...dsl.text.analysis import Analysis
from ...dsl.text.fields import Content, checksum_of, text_digest


class Store(NamedTuple):
    """A corpus's documents, numbered from 0, and their words."""

    row_starts: Array
    rows: Array  # uint8: each document's id, content, file and line, as JSON
    digests: Array  # uint64, by document: `text_digest`
    checksums: Array  # uint32, by document: `checksum_of`
    id_checks: Array  # uint32, by document: `id_check`
    is_labelled: Array  # bool, by document
    is_model_labelled: Array  # bool, by document
    label_starts: Array
    labels: Array  # int32: places among the labels as they are written
    word_starts: Array
    words: Array  # int32: places among the forms
    owners: Array  # int32, beside the words: the document
    place_starts: Array
    places: Array  # by form: where it is among the words
    stem_of: Array  # by form: the number of its stem
    names: Array  # uint8, JSON: the labels as they are written, the forms, their stems, and what was read

    def document(self, number: int) -> Document:
        """The document without its labels."""
        identifier, is_position, content, file, line = self._row(number)
        return Document(Position(identifier) if is_position else identifier, content, None, file, line)

    def key_of(self, number: int) -> str:
        """What a link knows a document by. It still finds the text after the corpus has grown or changed its order."""
        return f"{number}-{int(self.digests[number]) >> 16:012x}"

    def number_of(self, key: str) -> int | None:
        if not (parts := re.fullmatch(r"([0-9]{1,12})-([0-9a-f]{12})", key)):
            return None
        number, digest = int(parts[1]), int(parts[2], 16)
        if number < len(self.digests) and int(self.digests[number]) >> 16 == digest:
            return number
        return next(iter(np.flatnonzero(self.digests >> 16 == digest).tolist()), None)

    def contents(self, numbers: Array) -> list[Content]:
        return [self._row(number)[2] for number in numbers.tolist()]

    def _row(self, number: int) -> list[Any]:
        return orjson.loads(self.rows[self.row_starts[number] : self.row_starts[number + 1]].data)


class Names(NamedTuple):
    labels: list[str]
    forms: list[str]
    """Folded, unstemmed words."""
    stems: list[str]
    """By their numbers, from 1."""


def id_check(identifier: object) -> int:
    return zlib.crc32(str(identifier).encode("utf-8", "replace"))


def open_store(
    paths: Sequence[Path], columns: Columns, analysis: Analysis, tell: Callable[[str], None]
) -> tuple[Store, Names]:
    """`tell` gets the lines on what was read. Raises InputError."""
    shelf, key = Shelf("corpora"), _key(paths, columns, analysis)
    arrays = shelf.get_arrays(key) if key else None
    store = Store(**arrays) if arrays else _read(paths, columns, analysis)
    if key and not arrays:
        shelf.put_arrays(key, store._asdict())
    labels, forms, stems, told = orjson.loads(store.names.data)
    for line in told:
        tell(line)
    return store, Names([Cell(label) if is_cell else label for label, is_cell in labels], forms, stems)


def _key(paths: Sequence[Path], columns: Columns, analysis: Analysis) -> str | None:
    """None for a corpus that can be read only once, such as a pipe."""
    files = [file for path in paths for file in (corpus_files(path) if path.is_dir() else [path])]
    if not all(file.is_file() for file in files):
        return None
    stats = [(str(file), str(file.resolve()), file_stamp(file)) for file in files]
    root = Path(__file__).parents[2]  # both in a checkout and where it is installed
    code = [code_digest(root / part) for part in ("dsl/text", "dsl/io", "corpus", "workbench/indexed")]
    return digest(ascii((stats, columns, analysis, analysis.fingerprint, code)), 64)


def _read(paths: Sequence[Path], columns: Columns, analysis: Analysis) -> Store:
    told, written = list[str](), dict[tuple[str, bool], int]()
    by_model = bytearray()
    rows = bytearray()
    sizes = array("q")
    digests = array("Q")
    checksums, checks = array("I"), array("I")
    counts = array("q")
    labels = array("i")

    def contents(documents: Iterable[Document]) -> Iterable[list[Content]]:
        for batch in batches(documents):
            for identifier, content, given, file, line, _ in batch:
                rows.extend(row := orjson.dumps([identifier, isinstance(identifier, Position), content, file, line]))
                sizes.append(len(row))
                digests.append(int(text_digest(content), 16))
                checksums.append(checksum_of(content))
                checks.append(id_check(identifier))
                by_model.append(isinstance(given, ModelLabels))
                counts.append(-1 if given is None else len(given))
                labels.extend(written.setdefault((each, isinstance(each, Cell)), len(written)) for each in given or ())
            yield [document.content for document in batch]

    stream = read_stream(contents(read_documents(paths, columns, told.append)), analysis, Workers())
    (word_starts, words), forms = stream.words, stream.forms
    place_starts, places = grouped(words, len(forms))
    firsts = np.unique(stream.stem_of, return_index=True)[1].tolist()
    names = orjson.dumps([list(written), forms, analysis.stems([forms[form] for form in firsts]), told])
    return Store(
        starts_of(np.array(sizes, np.int64)),
        np.frombuffer(rows, np.uint8),
        np.array(digests, np.uint64),
        np.array(checksums, np.uint32),
        np.array(checks, np.uint32),
        np.array(counts, np.int64) >= 0,
        np.array(by_model, bool),
        starts_of(np.maximum(np.array(counts, np.int64), 0)),
        np.array(labels, np.int32),
        word_starts,
        np.array(words, np.int32),
        np.repeat(np.arange(len(sizes), dtype=np.int32), np.diff(word_starts)),
        place_starts,
        places.astype(np.int32 if len(places) < 1 << 31 else np.int64),
        stream.stem_of,
        np.frombuffer(names, np.uint8),
    )
