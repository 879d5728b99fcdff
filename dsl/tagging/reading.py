"""Reads doubtful documents with a rule set's sentence-embedding model, for its vote by meaning."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..compiler.model import Model
from ..embedding.passages import passages_in
from ..embedding.pinned import pinned_encoder
from ..engine.meaning import Likeness, Nearest, search
from ..errors import input_error
from ..native.arrays import Array
from ..text.fields import checksum_of
from ..text.texts import Texts

_BATCH = 8  # texts, between which a caller can give up


class Question(NamedTuple):
    """The documents of a slice that are to be read."""

    documents: Array
    passages: list[str]
    is_inside: Array | None


Answering = Callable[[Question], Likeness]


class Postponed(Exception):
    """Ends the tagging of a slice, so that its caller can have the question answered where nobody waits for that."""

    def __init__(self, question: Question) -> None:
        self.question = question


class Reader:
    """It is thread-safe. Raises InputError if the model cannot be had, or cannot run."""

    def __init__(self, model: Model) -> None:
        self._index, self._is_html = model.meaning, model.settings.html
        self._encoder = pinned_encoder(*model.encoder)
        if self._encoder.remembered("").shape != self._index.mean.shape:
            message = "the vectors of the neighbour index are not this model's"
            raise input_error("neighbours", message, model.encoder.name, fix="train again")

    def ask(
        self, texts: Texts, answering: Answering | None, documents: Array, is_inside: Array | None
    ) -> Likeness | None:
        """A text that is one of the examples is not put to the vote, where its own vector would decide."""
        passages, known = passages_in(texts, documents, self._is_html), self._index.checksums
        checksums = np.fromiter(map(checksum_of, passages), np.int64)
        is_new = known.searchsorted(checksums) == known.searchsorted(checksums, "right")
        if not (kept := [i for i in np.flatnonzero(is_new).tolist() if any(map(str.isalnum, passages[i]))]):
            return None
        return (answering or self.answer)(Question(documents[kept], [passages[i] for i in kept], is_inside))

    def answer(self, question: Question, run: Callable[[Any], Any] = lambda work: work()) -> Likeness:
        """`run` is given the work of each batch in turn."""
        batches = (question.passages[first : first + _BATCH] for first in range(0, len(question.passages), _BATCH))
        found = [run(partial(self._search, batch, question.is_inside)) for batch in batches]
        parts = (zip(*each, strict=True) for each in zip(*found, strict=True))
        examples, centres = (Nearest(*map(np.concatenate, columns)) for columns in parts)
        return Likeness(question.documents, examples, centres)

    def _search(self, passages: list[str], is_inside: Array | None) -> tuple[Nearest, Nearest]:
        return search(np.array(list(map(self._encoder.remembered, passages))), self._index, is_inside)


def reader_of(model: Model) -> Reader | None:
    return Reader(model) if len(model.meaning.mean) else None
