"""Reads an unknown word as the known word from which one slip of the keyboard makes it.

A slip drops, adds or replaces a letter, or swaps two neighbours. Two words that are one slip apart become equal once at
most one letter is deleted from each. So candidates are found by the hashes of such deletions, as in SymSpell.
"""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, row_of_each, starts_of
from ..native.intrinsics import part_of, unsigned
from ..native.jit import Held, hold, hold_later, inline, kernel, quick_kernel

SHORTEST, LONGEST = 4, 40
"""The letters of a word that can be, or can have, a slip. Nearly every shorter string is one slip from some word."""

_BASE = 0x2545F4914F6CDD1D
_POWERS = np.array([pow(_BASE, i + 2, 1 << 64) for i in range(LONGEST)], np.uint64).view(np.int64)
_INVERSE = int(np.uint64(pow(_BASE, -1, 1 << 64)).view(np.int64))
_BETWEEN, _FINER = 0x0A, 3


def may_be_slip(word: str) -> bool:
    return SHORTEST <= len(word) <= LONGEST and word.isalpha()


class _Index(NamedTuple):
    """The words that a slip can mean, the likeliest last, filed by the hashes of their deletions."""

    letters: Array  # int32
    starts: Array  # int64, by word
    buckets: Array  # int32: where the entries start for each value of a hash's top bits
    entries: Array  # int64: 32 more bits of the hash, and then a word
    filter: Array  # int64: a bit for each value of a few more of the top bits, which is set if an entry has it
    shift: int


class Slips:
    """`ranks` has the known words. Those with a rank above 0 can be meant by a slip, the highest rank first."""

    def __init__(self, ranks: Mapping[str, int]) -> None:
        self._ranks = ranks

    def readings(self, words: list[str]) -> dict[str, str]:
        """What each slip among some folded words is read as."""
        if all(map(self._ranks.__contains__, words)):
            return {}
        (targets, index), text = self._index, "\n".join([*words, ""])
        found = _nearest(np.frombuffer(text.encode("utf-32-le"), np.int32), len(words), index).tolist()
        pairs = compress(zip(words, found, strict=True), found)
        return {word: targets[near - 1] for word, near in pairs if word not in self._ranks and word.isalpha()}

    @cached_property
    def _index(self) -> tuple[list[str], Held[_Index]]:
        targets = sorted((word for word, rank in self._ranks.items() if rank and may_be_slip(word)), reverse=True)
        targets.sort(key=self._ranks.__getitem__)
        starts = starts_of(np.fromiter(map(len, targets), np.int64, len(targets)))
        letters, owners = np.frombuffer("".join(targets).encode("utf-32-le"), np.int32), row_of_each(starts)
        sums = starts_of(letters * _POWERS[np.arange(len(letters)) - starts[owners]])
        firsts, ends = sums[starts[:-1]], sums[starts[1:]]
        hashes = np.append(ends - firsts, sums[:-1] - firsts[owners] + (ends[owners] - sums[1:]) * _INVERSE)
        shift = 62 - len(hashes).bit_length()
        keys = hashes >> shift & (1 << 63 - shift) - 1
        entries = (hashes << 32 | np.append(np.arange(len(targets)), owners))[np.argsort(keys)]
        buckets = starts_of(np.bincount(keys, minlength=1 << 63 - shift)).astype(np.int32)
        bits = np.zeros(max(64, 1 << 63 - shift + _FINER), bool)
        bits[hashes >> shift - _FINER & len(bits) - 1] = True
        packed = np.packbits(bits, bitorder="little").view(np.int64)
        return targets, hold_later(_Index(letters, starts, buckets, entries, packed, shift), _hold_index)


@kernel
def _hold_index(index: _Index) -> Held[_Index]:
    return hold(index)


@quick_kernel
def _nearest(text: Array, count: int, held: Held[_Index]) -> Array:
    """For each of the words that each end in a line feed: 1 more than the last word within a slip of it, or 0."""
    index = held.value
    found, hashes, start, mask = np.zeros(count, np.int64), np.empty(LONGEST + 1, np.int64), 0, len(index.buckets) - 2
    for place in range(count):
        end = start
        while text[unsigned(end)] != _BETWEEN:
            end += 1
        word, start = part_of(text, start, end), end + 1
        if not SHORTEST <= len(word) <= LONGEST:
            continue
        _hash_deletions(word, hashes)
        likely = 0
        for i in range(len(word) + 1):
            hashes[unsigned(likely)], bit = hashes[i], hashes[i] >> index.shift - _FINER & 64 * len(index.filter) - 1
            likely += index.filter[unsigned(bit >> 6)] >> (bit & 63) & 1
        for i in range(likely):
            bucket = hashes[i] >> index.shift & mask
            for entry in range(index.buckets[unsigned(bucket)], index.buckets[unsigned(bucket + 1)]):
                target = index.entries[unsigned(entry)] - (hashes[i] << 32)
                if found[place] <= target < len(index.starts) - 1:  # noqa: SIM102
                    if _is_one_slip(word, part_of(index.letters, index.starts[target], index.starts[target + 1])):
                        found[place] = target + 1
    return found


@inline
def _hash_deletions(word: Array, hashes: Array) -> None:
    """The hash of a word without each letter in turn, and last that of the whole word."""
    whole = before = 0
    for i in range(len(word)):
        whole += word[i] * _POWERS[i]
    for i in range(len(word)):
        through = before + word[i] * _POWERS[i]
        hashes[i], before = before + (whole - through) * _INVERSE, through
    hashes[len(word)] = whole


@inline
def _is_one_slip(a: Array, b: Array) -> bool:
    """Whether the Damerau–Levenshtein distance of two words is at most 1."""
    first, end_a, end_b = 0, len(a), len(b)
    while first < min(end_a, end_b) and a[first] == b[first]:
        first += 1
    while first < min(end_a, end_b) and a[end_a - 1] == b[end_b - 1]:
        end_a, end_b = end_a - 1, end_b - 1
    if end_a == end_b == first + 2:
        return a[first] == b[first + 1] and a[first + 1] == b[first]
    return max(end_a, end_b) <= first + 1


def words_text(ranks: Mapping[str, int]) -> str:
    """The lines that training writes in a folder's file of known words. People's lines have a word alone."""
    return "".join(f"{word}\t{rank}\n" for word, rank in sorted(ranks.items()))


def parse_words(text: str) -> dict[str, int]:
    rows = (line.partition("\t") for line in text.lower().splitlines() if line and line[0] != "#")
    return {word.strip(): int(rank) if rank.strip().isdecimal() else 0 for word, _, rank in rows}


@lru_cache(maxsize=2)
def slips_of(text: str) -> Slips:
    """The one Slips that all users of a file of known words share."""
    return Slips(parse_words(text))
