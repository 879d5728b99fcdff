"""What the words of documents mean to a model's automaton."""

from dataclasses import replace
from functools import cached_property
from itertools import compress, repeat
from operator import not_

import numpy as np

from ..compiler.model import Model
from ..engine.match import HAS_PATTERNS, Symbols
from ..native.arrays import Array, Lists
from ..native.jit import quick_kernel
from ..text.patterns import Patterns, has_cased
from ..text.sieve import build_sieve, sifted
from ..text.word_table import NewWords
from ..text.words import fold, with_own_case

_FIRST_ROOM, _LEAST_SIFTED = 1 << 12, 32


class Lexicon:
    """Gives the symbols of words."""

    def __init__(self, model: Model) -> None:
        self._analysis, self.keeps_case = model.settings.analysis, has_cased(model.patterns)
        self._stems = {stem: symbol for symbol, stem in enumerate(model.stems, 1)}
        self._patterns = Patterns(model.patterns, self._analysis) if model.patterns else None
        self.first_pattern = len(model.stems) + 1
        self.sieve = build_sieve(model.stems, model.patterns, self._analysis)

    def symbols(self, spelled: list[str]) -> tuple[list[int], tuple[Array, Array] | None, dict[int, str]]:
        """Each word's stem; the patterns that they fit, if the rules have any; and by place, what slips are read as.

        A word whose stem a rule or a cue has is no slip.
        """
        folded = self._folded(spelled) if self.keeps_case else spelled
        found, read = self._symbols_of(folded), {}
        if self._analysis.known_words and (slips := self._analysis.slips(list(compress(folded, map(not_, found))))):
            read = {i: slips[folded[i]] for i in compress(range(len(folded)), map(slips.__contains__, folded))}
            for i, symbol in zip(read, self._symbols_of(list(read.values())), strict=True):
                found[i] = symbol
        return found, self._patterns and self._patterns.fitting(spelled, folded, read), read

    def _folded(self, spelled: list[str]) -> list[str]:
        text = with_own_case("\n".join(spelled), self._analysis.language)
        return (text.lower() if text.isascii() else "\n".join(map(fold, text.split("\n")))).split("\n")[: len(spelled)]

    def _symbols_of(self, folded: list[str]) -> list[int]:
        if len(folded) < _LEAST_SIFTED or not self._analysis.known_words:
            return list(map(self._stems.get, self._analysis.stems(folded), repeat(0)))
        found, text = [0] * len(folded), np.frombuffer(bytearray("\n".join([*folded, ""]), "utf-8"), np.uint8)
        places = sifted(text, self._stem_sieve)[1]
        for place, stem in zip(places, self._analysis.stems(list(map(folded.__getitem__, places))), strict=True):
            found[place] = self._stems.get(stem, 0)
        return found

    @cached_property
    def _stem_sieve(self) -> Array:
        """Where any word can be a slip or fit a wildcard, most still need no stemming."""
        return build_sieve(self._stems, [], replace(self._analysis, known_words=""))


class KnownWords:
    """The symbols of a word table's numbers. The table knows only this, so that a workspace is in no cycle."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._listed = lexicon, 0
        self.readings = dict[int, str]()
        """What the number of each slip is read as."""
        self._keep(np.zeros(0, np.int32), np.zeros(0, np.int64), np.zeros(0, np.int32))

    def learn(self, new: NewWords) -> None:
        """`symbols` stays the same object for as long as its arrays have room."""
        (first, total, places, words), at = new, self._listed
        stems, fitted, read = self._lexicon.symbols(words) if words else ([], None, {})
        self._listed += len(fitted[0]) if fitted else 0
        if first + total > len(self._stems) or self._listed > len(self.symbols.patterns.items):
            size, (old, (bounds, patterns)) = max(2 * (first + total), _FIRST_ROOM), self.symbols
            self._keep(_longer(old, size), _longer(bounds, 2 * size), _longer(patterns, max(2 * self._listed, size)))
        for place, stem in compress(zip(places, stems, strict=True), stems):
            self._stems[first + place] = stem
        if fitted and self._listed > at:
            numbers, (flagged, lists) = np.array(places)[fitted[0]] + first, self.symbols
            _list_patterns(numbers, fitted[1], self._lexicon.first_pattern, at, flagged, *lists)
        for i, word in read.items():
            self.readings[first + places[i]] = word

    def _keep(self, stems: Array, bounds: Array, patterns: Array) -> None:
        """A memory view writes a single item several times as fast as its array does."""
        self.symbols = Symbols(stems, Lists(bounds, patterns))
        self._stems = stems.data


@quick_kernel
def _list_patterns(
    numbers: Array, fitted: Array, first: int, at: int, stems: Array, bounds: Array, items: Array
) -> None:
    """Each of the sorted word numbers fits the pattern beside it."""
    for i in range(len(numbers)):
        if stems[numbers[i]] >= 0:
            stems[numbers[i]], bounds[2 * numbers[i]] = stems[numbers[i]] | HAS_PATTERNS, at + i
        items[at + i], bounds[2 * numbers[i] + 1] = first + fitted[i], at + i + 1


def _longer(array: Array, size: int) -> Array:
    return np.pad(array, (0, max(size - len(array), 0)))
