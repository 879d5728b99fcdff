"""Numbers the words of documents, and analyses each spelling once."""

import secrets
from collections.abc import Callable, Sequence
from itertools import compress
from operator import not_
from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, row_of_each, starts_of
from ..native.jit import hold_later
from .analysis import Analysis
from .characters import CLASS_OF, UNCLASSIFIED
from .scanner import (
    ANALYSED,
    ANALYSED_BYTES,
    BREAK_NUMBER,
    CASE_BITS,
    HAS_PARTS,
    NEW_SCRIPT,
    NUMBERS,
    PARTS_UNITS,
    SEED,
    SPELLING_BYTES,
    Chunks,
    Words,
    hold_chunks,
    locate,
    place,
    scan,
)
from .sieve import sifted
from .texts import Texts
from .words import BREAK, split_words, with_own_case, with_unit_apart

_FIRST_CAPACITY = 1 << 14
_SLOTS_A_CHUNK = 4  # a sparse table, so that the first probe nearly always hits
_BLOCK_BITS = 7
_LEAST_SIFTED = 40  # bytes of new spellings; fewer are stemmed as soon as sifted
_NO_SIEVE = np.zeros(0, np.uint8)

CLASSES = np.zeros(1 << 21, np.uint8)
"""The class of each code point, filled in a block at a time as scripts are met."""


class Layout(NamedTuple):
    """Where the words of a slice's documents are."""

    places: Array  # int64, by word: its start and end in the data
    texts: Array  # int32, by word: the text that it is in


class NewWords(NamedTuple):
    """The `total` numbers of a word table from `first` on, and the folded words that they stand for."""

    first: int
    total: int
    places: Sequence[int]  # beside the words: which of the new numbers each has; none for one that the sieve dropped
    words: list[str]  # the empty string for a number that stands for no single word, such as 0


class WordTable:
    """Gives each spelling of a word a number, and tells `on_new_words` of it once. For one thread at a time."""

    def __init__(
        self,
        on_new_words: Callable[[NewWords], None],
        analysis: Analysis,
        keep_case: bool = False,
        sieve: Array = _NO_SIEVE,
    ) -> None:
        self.sieve, language = sieve, analysis.language
        self._on_new_words, self._language, self._keep_case = on_new_words, language, keep_case
        folding = 0 if keep_case or language == "turkish" else CASE_BITS
        first, seed = BREAK_NUMBER + 1, secrets.randbits(63) | 1
        counters = np.array([first, 0, seed, folding, analysis.parts_units, first, 0])
        self.counters = counters.data
        """As a memory view, which gives single items quickly."""
        self._chunks = _empty_chunks(_FIRST_CAPACITY, np.empty(16 * _FIRST_CAPACITY, np.uint8), counters)
        self.held = hold_later(self._chunks, hold_chunks)
        _classify_all_in("a")
        on_new_words(NewWords(0, 2, range(2), ["", BREAK]))

    def words(self, texts: Texts) -> Words:
        """By document. Number 0 follows each named field, so that no phrase goes from one field into the next."""
        words = self._scan(texts)
        return _joined(words, texts.fields.starts)[0] if texts.fields else words

    def words_and_layout(self, texts: Texts) -> tuple[Words, Layout]:
        words = self._scan(texts)
        places = locate(texts.data, texts.spans, self.held, CLASSES, len(words.numbers))
        layout = Layout(places, row_of_each(words.starts))
        if not texts.fields:
            return words, layout
        words, ends = _joined(words, texts.fields.starts)
        places = np.insert(places, ends, places[ends - 1, 1:], axis=0)
        return words, Layout(places, np.insert(layout.texts, ends, layout.texts[ends - 1]))

    def _scan(self, texts: Texts) -> Words:
        while True:
            status, starts, numbers = scan(texts.data, texts.spans, self.held, CLASSES)
            if status == NEW_SCRIPT:
                _classify_all_in(b"".join([texts.data[start:end].data for start, end in texts.spans.tolist()]).decode())
            elif status < 0:
                self._grow()
            elif status == self.counters[ANALYSED] or self._analyse_new_chunks(status):
                return Words(starts, numbers)

    def take_in_new_chunks(self) -> bool:
        """For a caller that has run the scanner itself. Returns whether that had met any."""
        if has_new := self.counters[NUMBERS] > self.counters[ANALYSED]:
            self._analyse_new_chunks(self.counters[NUMBERS])
        return has_new

    def _analyse_new_chunks(self, end: int) -> bool:
        """Returns whether each new chunk was one word, as the scanner had assumed."""
        (slots, keys, parts, spellings, _), counters = self._chunks, self.counters
        first, count = counters[ANALYSED], end - counters[ANALYSED]
        kept, places = spellings[counters[ANALYSED_BYTES] : counters[SPELLING_BYTES]], range(count)
        counters[ANALYSED], counters[ANALYSED_BYTES] = end, counters[SPELLING_BYTES]
        if len(kept) >= _LEAST_SIFTED:
            kept, places = sifted(kept, self.sieve)
        spelled = kept.tobytes().decode()
        spelled = spelled if self._keep_case else with_own_case(spelled, self._language)
        words = (spelled if self._keep_case else spelled.lower()).split("\n")[:-1]
        if spelled.isascii():
            self._on_new_words(NewWords(first, count, places, words))
            return True
        chunks, with_parts, total = spelled.split("\n"), list[int](), count
        for i, chunk in compress(enumerate(chunks), map(not_, map(str.isascii, chunks))):
            found = split_words(chunk, self._keep_case)
            found = [part for word in found for part in with_unit_apart(word)] if counters[PARTS_UNITS] else found
            words[i] = found[0] if len(found) == 1 else ""
            if len(found) != 1:
                with_parts.append(HAS_PARTS | first + places[i])
                parts[first + places[i]] = first + total, len(found)
                words += found
                total += len(found)
        if with_parts:
            place(np.array(with_parts, np.int32), keys, slots, int(counters[SEED]))
            places = [*places, *range(count, total)]
        counters[ANALYSED] = counters[NUMBERS] = first + total
        self._on_new_words(NewWords(first, total, places, words))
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
        self.held = hold_later(self._chunks, hold_chunks)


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
