"""Finds the patterns that a word fits: wildcards, exact forms (`=rates`) and exact letter case (`==AIDS`)."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import compress, repeat
from operator import contains

import ahocorasick
import numpy as np

from ..native.arrays import Array
from .affixes import Affixes
from .analysis import Analysis
from .clitics import without_possessive
from .words import BREAK

_CASED, _LOW = "==", (1 << 32) - 1
_NONE_FITS = _NONE, _ = np.zeros(0, np.int64), np.zeros(0, np.int32)
_EXACT, _AFFIX = re.compile(r"=[^=*?]+"), re.compile(r"[^=*?]+\*|\*[^=*?]+")


def has_cased(patterns: list[str]) -> bool:
    return any(pattern.startswith(_CASED) for pattern in patterns)


class Patterns:
    """Looks exact words up, and finds all plain starts and ends of words in one pass.

    For each other pattern, it finds the longest literal piece, and tests only the words that have it.
    """

    def __init__(self, patterns: list[str], analysis: Analysis) -> None:
        self._patterns, self._analysis = patterns, analysis
        self._exact, self._cased, by_piece = dict[str, int](), dict[str, int](), defaultdict[str, list[int]](list)
        affixes, self._pieces = dict[str, int](), ahocorasick.Automaton()
        for i, pattern in enumerate(patterns):
            if _EXACT.fullmatch(pattern):
                self._exact[pattern[1:]] = i
            elif _EXACT.fullmatch(pattern[1:]) and pattern[0] == "=":
                self._cased[pattern[2:]] = i
            elif _AFFIX.fullmatch(pattern) and BREAK not in pattern:
                affixes[pattern] = i
            else:
                by_piece[max(re.split(r"[*?]", f"^{pattern.lstrip('=')}$"), key=len)].append(i)  # no word holds ^ or $
        for piece, numbers in by_piece.items():
            self._pieces.add_word(piece, numbers)
        self._affixes = Affixes(affixes) if affixes else None
        self._pieces.make_automaton()

    def fitting(self, spelled: list[str], folded: list[str], read: Mapping[int, str] = {}) -> tuple[Array, Array]:
        """Words' places in order, and beside each a pattern that it fits, given the words in their own case and folded.

        A word with a possessive ending also fits whatever it fits without. `read` has what the words at some places are
        read as, which fits wildcards too.
        """
        text, count = "".join(folded), len(folded)
        owned = list(compress(range(count), map(contains, folded, repeat("'")))) if "'" in text else []
        places, exact_end = [*owned, *read], count + len(owned)
        if places:
            folded = [*folded, *(without_possessive(folded[i]) for i in owned), *read.values()]
            spelled = [*spelled, *(without_possessive(spelled[i]) for i in owned), *read.values()]
        keys = list[int]()
        for table, words in ((self._exact, folded), (self._cased, spelled)):
            if table and not table.keys().isdisjoint(words):
                keys += (i << 32 | table[words[i]] for i in compress(range(exact_end), map(table.__contains__, words)))
        if len(self._pieces):
            others = ((i, n) for i, word in enumerate(zip(spelled, folded, strict=True)) for n in self._others(*word))
            keys += (i << 32 | n for i, n in others if i < exact_end or self._patterns[n][0] != "=")
        plain = folded if text.isascii() else [w if w.isascii() else self._analysis.plain(w) for w in folded]
        found = self._affixes.of(plain) if self._affixes else _NONE
        if keys or (places and len(found)):
            found = np.append(found, np.array(keys, np.int64))
            found = np.append(np.arange(count), np.array(places, np.int64))[found >> 32] << 32 | found & _LOW
            found.sort()
            found = found[np.append(True, found[1:] != found[:-1])]
        return (found >> 32, found.astype(np.int32)) if len(found) else _NONE_FITS

    def _others(self, spelled: str, folded: str) -> list[int]:
        plain = self._analysis.plain(folded)
        text = f"^{folded}$" if spelled == folded == plain else f"^{folded}$^{spelled}$^{plain}$"
        by_marks = ("" if plain == BREAK else plain, folded, spelled)
        tried = (
            (i, by_marks[self._patterns[i].count("=", 0, 2)]) for _, numbers in self._pieces.iter(text) for i in numbers
        )
        return [i for i, word in tried if word and _test(self._patterns[i])(word)]


@lru_cache(maxsize=1 << 16)
def _test(pattern: str) -> Callable[[str], object]:
    pattern = pattern.lstrip("=")
    if "?" not in pattern and "*" not in pattern[:-1]:
        return (lambda word: word.startswith(pattern[:-1])) if pattern.endswith("*") else pattern.__eq__
    return re.compile(fnmatch.translate(pattern)).match  # which cannot backtrack far
