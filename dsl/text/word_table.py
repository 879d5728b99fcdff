"""Numbers the words of documents, and analyses each spelling once."""

import secrets
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, row_of_each, starts_of
from .characters import CLASS_OF, UNCLASSIFIED
from .scanner import (
    BREAK_NUMBER,
    HAS_PARTS,
    NEW_SCRIPT,
    NUMBERS,
    SEED,
    SPELLING_BYTES,
    Chunks,
    Words,
    hold_chunks,
    locate,
    place,
    scan,
)
from .texts import Texts
from .words import BREAK, split_words, with_own_case

_FIRST_CAPACITY = 1 << 14
_SLOTS_A_CHUNK = 4  # a sparse table, so that the first probe nearly always hits
_BLOCK_BITS = 7

CLASSES = np.zeros(1 << 21, np.uint8)
"""The class of each code point, filled in a block at a time as scripts are met."""


class Layout(NamedTuple):
    """Where the words of a slice's documents are."""

    places: Array  # int64, by word: its start and end in the data
    texts: Array  # int32, by word: the text that it is in


class WordTable:
    """Gives each spelling of a word a number. For one thread at a time.

    `on_new_words` gets the folded form of newly numbered words, in the order of their numbers from 0.
    A number that stands for no single word has the empty string, and is in no result, except for 0.
    """

    def __init__(self, on_new_words: Callable[[list[str]], None], language: str, keep_case: bool = False) -> None:
        self._on_new_words, self._language, self._keep_case = on_new_words, language, keep_case
        self.numbers, self.spelling_bytes = BREAK_NUMBER + 1, 0
        counters = np.array([self.numbers, 0, secrets.randbits(63) | 1], np.int64)
        self._chunks = _empty_chunks(_FIRST_CAPACITY, np.empty(16 * _FIRST_CAPACITY, np.uint8), counters)
        self._held = hold_chunks(self._chunks)
        _classify_all_in("a")
        on_new_words(["", BREAK])

    def words(self, texts: Texts) -> Words:
        """By document. Number 0 follows each named field, so that no phrase goes from one field into the next."""
        words = self._scan(texts)
        return _joined(words, texts.fields.starts)[0] if texts.fields else words

    def words_and_layout(self, texts: Texts) -> tuple[Words, Layout]:
        words = self._scan(texts)
        places = locate(texts.data, texts.spans, self._held, CLASSES, len(words.numbers))
        layout = Layout(places, row_of_each(words.starts))
        if not texts.fields:
            return words, layout
        words, ends = _joined(words, texts.fields.starts)
        places = np.insert(places, ends, places[ends - 1, 1:], axis=0)
        return words, Layout(places, np.insert(layout.texts, ends, layout.texts[ends - 1]))

    def _scan(self, texts: Texts) -> Words:
        while True:
            status, starts, numbers = scan(texts.data, texts.spans, self._held, CLASSES)
            if status == self.numbers:
                return Words(starts, numbers)
            if status == NEW_SCRIPT:
                _classify_all_in(b"".join([texts.data[start:end].data for start, end in texts.spans.tolist()]).decode())
            elif status < 0:
                self._grow()
            elif self._analyse_new_chunks():
                return Words(starts, numbers)

    def _analyse_new_chunks(self) -> bool:
        """Returns whether each new chunk was one word, as the scanner had assumed."""
        slots, keys, parts, spellings, counters = self._chunks
        spelled = spellings[self.spelling_bytes : counters[SPELLING_BYTES] - 1].tobytes().decode()
        spelled = spelled if self._keep_case else with_own_case(spelled, self._language)
        words = (spelled if self._keep_case else spelled.lower()).split("\n")
        with_parts: list[int] = []
        for i, chunk in enumerate([] if spelled.isascii() else spelled.split("\n")):
            if chunk.isascii():
                continue
            found = split_words(chunk, self._keep_case)
            if len(found) == 1:
                words[i] = found[0]
            else:
                with_parts.append(HAS_PARTS | self.numbers + i)
                parts[self.numbers + i] = self.numbers + len(words), len(found)
                words[i] = ""
                words += found
        if with_parts:
            place(np.array(with_parts, np.int32), keys, slots, int(counters[SEED]))
        self.numbers = counters[NUMBERS] = self.numbers + len(words)
        self.spelling_bytes = int(counters[SPELLING_BYTES])
        self._on_new_words(words)
        return not with_parts

    def _grow(self) -> None:
        old = self._chunks
        if old.counters[NUMBERS] < len(old.parts):
            self._chunks = old._replace(spellings=np.concatenate([old.spellings, old.spellings]))
        else:
            new = self._chunks = _empty_chunks(2 * len(old.parts), old.spellings, old.counters)
            new.keys[: len(old.keys)], new.parts[: len(old.parts)] = old.keys, old.parts
            entries = old.slots[old.slots != 0]
            # The oldest go first, so that common words keep the first probe.
            place(entries[np.argsort(entries & ~HAS_PARTS)], new.keys, new.slots, int(old.counters[SEED]))
        self._held = hold_chunks(self._chunks)


def _classify_all_in(text: str) -> None:
    """Threads that race here write the same values."""
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    for block in np.unique(codes[CLASSES[codes] == UNCLASSIFIED] >> _BLOCK_BITS).tolist():
        block_codes = range(block << _BLOCK_BITS, (block + 1) << _BLOCK_BITS)
        CLASSES[block_codes.start : block_codes.stop] = list(map(CLASS_OF.__getitem__, block_codes))


def _joined(words: Words, documents: Array) -> tuple[Words, Array]:
    """From words by text to words by document; and the places before which a 0 was put."""
    is_closed = np.diff(words.starts) > 0
    is_closed[documents[1:] - 1] = False
    ends = words.starts[1:][is_closed]
    return Words((words.starts + starts_of(is_closed))[documents], np.insert(words.numbers, ends, 0)), ends


def _empty_chunks(capacity: int, spellings: Array, counters: Array) -> Chunks:
    slots, keys = np.zeros(_SLOTS_A_CHUNK * capacity, np.int32), np.zeros(2 * capacity, np.int64)
    return Chunks(slots, keys, np.zeros((capacity, 2), np.int32), spellings, counters)
