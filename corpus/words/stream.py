"""A corpus as one stream of numbered words, on disk."""

import threading
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...dsl.native.arrays import Array, appended, starts_of
from ...dsl.native.intrinsics import unsigned
from ...dsl.native.jit import kernel
from ...dsl.text.analysis import Analysis
from ...dsl.text.fields import Content
from ...dsl.text.scanner import Words
from ...dsl.text.texts import encode, shown
from ...dsl.text.word_table import WordTable
from ..parallel.scratch import Spool
from ..parallel.workers import PerThread, Workers


class Stream(NamedTuple):
    words: Words
    """Numbers that stand for `forms`. They depend on the threads' timing, so only their equality means anything."""
    forms: list[str]
    """Folded, unstemmed words."""
    stem_of: Array
    """By form: the number of its stem, counting from 1."""

    def texts(self, first: int, end: int) -> Words:
        """The words of the texts from one number up to another."""
        bounds = self.words.starts[first : end + 1]
        return Words(bounds - bounds[0], self.words.numbers[bounds[0] : bounds[-1]])


def read_stream(batches: Iterable[Sequence[Content]], analysis: Analysis, workers: Workers) -> Stream:
    forms: dict[str, int] = {}
    numbering, numbers, lengths = threading.Lock(), Spool(np.int32), [np.zeros(0, np.int64)]

    def keep(parts: list[Words]) -> None:
        for part in parts:
            numbers.append(part.numbers)
            lengths.append(np.diff(part.starts))

    scanners = PerThread(lambda: _Scanner(forms, numbering, analysis))
    workers.here.stream(lambda batch: scanners.get().words(batch), (), batches, keep)
    stems: dict[str, int] = {}
    stem_of = np.array([stems.setdefault(stem, len(stems) + 1) for stem in analysis.stems(list(forms))], np.int32)
    return Stream(Words(starts_of(np.concatenate(lengths)), numbers.mapped()), list(forms), stem_of)


@kernel
def frequencies_of(texts: Words, key_of: Array, masses: Array) -> tuple[Array, Array]:
    """By key: how many texts have a word with that key, and the sum of their `masses`."""
    counts, last = np.zeros(len(key_of) + 1, np.int32), np.full(len(key_of) + 1, -1, np.int32)
    sums = np.zeros(len(key_of) + 1)
    for d in range(len(texts.starts) - 1):
        for position in range(texts.starts[d], texts.starts[d + 1]):
            key = unsigned(key_of[unsigned(texts.numbers[unsigned(position)])])
            if last[key] != d:
                counts[key], sums[key], last[key] = counts[key] + 1, sums[key] + masses[d], d
    return counts, sums


class _Scanner:
    """One thread's word table, which gives the numbers that all threads share."""

    def __init__(self, forms: dict[str, int], numbering: threading.Lock, analysis: Analysis) -> None:
        self._is_html, words = analysis.html, list[str]()
        self._forms, self._numbering, self._new = forms, numbering, words
        self._table = WordTable(lambda new: words.extend(new.words), analysis)
        self._form_of = np.zeros(0, np.int32)
        self._known = 0

    def words(self, texts: Sequence[Content]) -> list[Words]:
        parts = [self._table.words(shown(part) if self._is_html else part) for part in encode(texts)]
        forms = self._forms
        with self._numbering:
            new = np.array([forms.setdefault(word, len(forms)) for word in self._new], np.int32)
        self._form_of, self._known = appended(self._form_of, self._known, new), self._known + len(new)
        self._new.clear()
        return [Words(part.starts, self._form_of[part.numbers]) for part in parts]
