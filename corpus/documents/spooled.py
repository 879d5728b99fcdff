"""A training corpus, read once and kept on disk."""

import pickle
from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

import numpy as np

from ...dsl.native.arrays import Array, Lists
from ...dsl.text.fields import Content, checksum_of, text_digest
from ..parallel.scratch import ScratchFile
from .document import Bag, Document, ModelLabels, batches

PEOPLE, A_MODEL, NOBODY = range(3)


class Corpus:
    """Documents, kept on disk. The first `learned_from` are to learn from, and any others to validate on."""

    def __init__(self, documents: Iterable[Document], validation: Iterable[Document] = ()) -> None:
        self._scratch, self._places = ScratchFile(), [0]  # it has no name, so nobody else writes its pickles
        self._numbers: dict[tuple[type, str], int] = {}
        self._label_starts, self._labels, self._checksums = array("q", [0]), array("i"), array("I")
        self.first_uses: list[tuple[str, Document]] = []
        """Each distinct label as it is written, with the place of a document that has it."""
        self.has_bags, self._origins = False, array("B")
        self._add(documents)
        self.learned_from = len(self)
        self._add(validation)
        self.labels = Lists(np.array(self._label_starts, np.int64), np.array(self._labels, np.int32))
        """By document: places in `first_uses`."""
        self.checksums = np.array(self._checksums, np.uint32)
        self.origins = np.array(self._origins, np.uint8)
        """By document: who labelled it."""
        self.is_vague = np.zeros(len(self.origins), bool)
        """By document: whether it is only known to have one of its labels. It can teach, but not judge."""
        del self._origins, self._label_starts, self._labels, self._numbers

    def __len__(self) -> int:
        return len(self._checksums)

    def batches(self) -> Iterator[list[Content]]:
        return self._columns(1)

    def texts(self) -> Iterator[Content]:
        return (text for batch in self.batches() for text in batch)

    @cached_property
    def digests(self) -> Array:
        """Each document's `text_digest`, which a trip through a spreadsheet does not change."""
        return np.fromiter((int(text_digest(text), 16) for text in self.texts()), np.uint64, len(self))

    def ids(self) -> Iterator[str | int]:
        return (identifier for batch in self._columns(0) for identifier in batch)

    def place(self, document: int) -> tuple[str, int]:
        """A document's file and line."""
        return next(islice(self.places(), document, None))

    def places(self) -> Iterator[tuple[str, int]]:
        return (place for batch in self._columns(2) for place in batch)

    def _columns(self, column: int) -> Iterator[list[Any]]:
        for start, end in islice(pairwise(self._places), column, None, 3):
            self._scratch.file.seek(start)
            yield pickle.loads(self._scratch.file.read(end - start))

    def _add(self, documents: Iterable[Document]) -> None:
        numbers, labels = self._numbers, self._labels
        for batch in batches(documents):
            for document in batch:
                for label in document.labels or ():
                    labels.append(number := numbers.setdefault((type(label), label), len(numbers)))
                    if number == len(self.first_uses):
                        self.first_uses.append((label, Document("", "", None, document.file, document.line)))
                self._label_starts.append(len(labels))
                is_models = isinstance(document.labels, ModelLabels)
                self._origins.append(NOBODY if document.labels is None else A_MODEL if is_models else PEOPLE)
            ids, texts, _, files, lines, _ = zip(*batch, strict=True)
            self._checksums.extend(map(checksum_of, texts))
            self.has_bags |= Bag in map(type, texts)
            for column in (ids, texts, zip(files, lines, strict=True)):
                self._scratch.append(pickle.dumps(list(column)))
                self._places.append(self._scratch.file.tell())
