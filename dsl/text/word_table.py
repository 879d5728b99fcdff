"""Numbers the words of documents, and analyses each spelling once."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array, starts_of
from ..jit import kernel
from .characters import CLASSES, classify_all_in
from .scanner import (
    HAS_PARTS,
    NEW_SCRIPT,
    NUMBERS,
    PADDING,
    SEED,
    SPELLING_BYTES,
    Chunks,
    Words,
    hold_chunks,
    place,
    scan,
)
from .words import split_words

_FIRST_CAPACITY = 1 << 14
_SLOTS_A_CHUNK = 4  # a sparse table, so that the first probe nearly always hits
_SLICE_BYTES = 1 << 18  # keeps what the kernels hand each other in the processor's cache
_SLICE_DOCUMENTS = 1 << 10
_PADDING, _TEXT_PADDING = bytes(PADDING), "\0" * PADDING
_SLASH = "\u0338"  # an ASCII separator can absorb this mark, so a run that holds it must always be cut


class Texts(NamedTuple):
    """Document d is `data[spans[d, 0] : spans[d, 1]]`, in valid UTF-8. Padding ends the data."""

    data: Array  # uint8
    spans: Array  # int64


def encode(texts: Sequence[str]) -> Iterator[Texts]:
    """Encode documents, in slices of a size that suits the kernels. A lone surrogate separates words."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    for part in slices(lengths):
        if all(map(str.isascii, some := texts[part])):
            data, sizes = "".join([*some, _TEXT_PADDING]).encode(), lengths[part]
        else:
            encoded = [text.encode("utf-8", "replace") for text in some]
            data, sizes = padded(*encoded), np.fromiter(map(len, encoded), np.int64, len(encoded))
        yield Texts(np.frombuffer(data, np.uint8), _spans(sizes))


def padded(*data: bytes) -> bytes:
    return b"".join((*data, _PADDING))


def slices(lengths: Array) -> Iterator[slice]:
    if len(lengths) == 1:
        yield slice(0, 1)
        return
    bounds, first = starts_of(lengths), 0
    while first < len(lengths):
        end = min(int(bounds.searchsorted(bounds[first] + _SLICE_BYTES)), first + _SLICE_DOCUMENTS, len(lengths))
        yield slice(first, end)
        first = end


@kernel
def _spans(sizes: Array) -> Array:
    spans, end = np.empty((len(sizes), 2), np.int64), 0
    for d in range(len(sizes)):
        spans[d, 0], spans[d, 1] = end, end + sizes[d]
        end += sizes[d]
    return spans


class WordTable:
    """Gives each spelling of a word a number. For one thread at a time.

    `on_new_words` gets the folded form of newly numbered words, in the order of their numbers from 0.
    A number that stands for no single word has the empty string, and is in no result.
    """

    def __init__(self, on_new_words: Callable[[list[str]], None]) -> None:
        self._on_new_words = on_new_words
        self.numbers, self.spelling_bytes = 1, 0
        counters = np.array([1, 0, secrets.randbits(63) | 1], np.int64)
        self._chunks = _empty_chunks(_FIRST_CAPACITY, np.empty(16 * _FIRST_CAPACITY, np.uint8), counters)
        self._held = hold_chunks(self._chunks)
        on_new_words([""])

    def words(self, texts: Texts) -> Words:
        while True:
            status, starts, numbers = scan(texts.data, texts.spans, self._held, CLASSES)
            if status == self.numbers:
                return Words(starts, numbers)
            if status == NEW_SCRIPT:
                classify_all_in(b"".join([texts.data[start:end].data for start, end in texts.spans.tolist()]).decode())
            elif status < 0:
                self._grow()
            elif self._analyse_new_chunks():
                return Words(starts, numbers)

    def _analyse_new_chunks(self) -> bool:
        """Returns whether each new chunk was one word, as the scanner had assumed."""
        slots, keys, parts, spellings, counters = self._chunks
        spelled = spellings[self.spelling_bytes : counters[SPELLING_BYTES] - 1].tobytes().decode()
        words = spelled.lower().split("\n")
        with_parts: list[int] = []
        for i, chunk in enumerate([] if spelled.isascii() else spelled.split("\n")):
            if chunk.isascii():
                continue
            found = split_words(chunk)
            if len(found) == 1 and _SLASH not in chunk:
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


def _empty_chunks(capacity: int, spellings: Array, counters: Array) -> Chunks:
    slots, keys = np.zeros(_SLOTS_A_CHUNK * capacity, np.int32), np.zeros(2 * capacity, np.int64)
    return Chunks(slots, keys, np.zeros((capacity, 2), np.int32), spellings, counters)
