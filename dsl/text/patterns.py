"""Finds the patterns that a word fits: wildcards, exact forms (`=rates`) and exact letter case (`==AIDS`)."""

import fnmatch
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import accumulate, compress, repeat
from operator import add

import ahocorasick
import numpy as np

from ..native.arrays import Array
from .analysis import Analysis
from .clitics import without_possessive
from .words import BREAK

_CASED, _LOW = "==", (1 << 32) - 1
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
        self._affixes, self._pieces = ahocorasick.Automaton(ahocorasick.STORE_INTS), ahocorasick.Automaton()
        for i, pattern in enumerate(patterns):
            if _EXACT.fullmatch(pattern):
                self._exact[pattern[1:]] = i
            elif _EXACT.fullmatch(pattern[1:]) and pattern[0] == "=":
                self._cased[pattern[2:]] = i
            elif _AFFIX.fullmatch(pattern) and BREAK not in pattern:
                self._affixes.add_word(f"^{pattern}$".replace("^*", "").replace("*$", ""), i)  # no word holds ^ or $
            else:
                by_piece[max(re.split(r"[*?]", f"^{pattern.lstrip('=')}$"), key=len)].append(i)
        for piece, numbers in by_piece.items():
            self._pieces.add_word(piece, numbers)
        self._affixes.make_automaton()
        self._pieces.make_automaton()

    def fitting(self, spelled: list[str], folded: list[str], read: Mapping[int, str] = {}) -> tuple[Array, Array]:
        """Words' places in order, and beside each a pattern that it fits, given the words in their own case and folded.

        A word with a possessive ending also fits whatever it fits without. `read` has what the words at some places are
        read as, which fits wildcards too.
        """
        owned = [i for i, word in enumerate(folded) if "'" in word] if "'" in "".join(folded) else []
        places, exact_end = [*owned, *read], len(folded) + len(owned)
        count, more = len(folded), [*read.values()]
        folded = [*folded, *(without_possessive(folded[i]) for i in owned), *more]
        if self._cased or len(self._pieces):
            spelled = [*spelled, *(without_possessive(spelled[i]) for i in owned), *more]
        keys = [
            i << 32 | table[words[i]]
            for table, words in ((self._exact, folded), (self._cased, spelled))
            for i in compress(range(exact_end if table else 0), map(table.__contains__, words))
        ]
        if len(self._pieces):
            others = ((i, n) for i, word in enumerate(zip(spelled, folded, strict=True)) for n in self._others(*word))
            keys += (i << 32 | n for i, n in others if i < exact_end or self._patterns[n][0] != "=")
        keys += self._with_affixes(folded)
        if places:
            keys = [key if key >> 32 < count else places[(key >> 32) - count] << 32 | key & _LOW for key in keys]
        ordered = np.array(sorted(set(keys)), np.int64)
        return ordered >> 32, ordered.astype(np.int32)

    def _with_affixes(self, folded: list[str]) -> list[int]:
        """A word's place and then 32 bits of a pattern, for each start and each end that it has."""
        if not len(self._affixes):
            return []
        if not (text := "$^".join(folded)).isascii():
            text = "$^".join(folded := list(map(self._analysis.plain, folded)))
        ends = list(accumulate(map(add, map(len, folded), repeat(2))))
        return [bisect(ends, end) << 32 | pattern for end, pattern in self._affixes.iter(f"^{text}$")]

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
