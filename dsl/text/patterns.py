"""Finds the patterns that a word fits: wildcards, exact forms (`=rates`) and exact letter case (`==AIDS`)."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from itertools import compress, count

import ahocorasick

from .analysis import Analysis
from .clitics import without_possessive
from .words import BREAK

_CASED = "=="


def has_cased(patterns: list[str]) -> bool:
    return any(pattern.startswith(_CASED) for pattern in patterns)


class Patterns:
    """Looks exact words up. For the others, it finds each one's longest literal piece, and tests only those found."""

    def __init__(self, patterns: list[str], analysis: Analysis) -> None:
        self._patterns, self._analysis = patterns, analysis
        self._exact = {each[1:]: i for i, each in enumerate(patterns) if re.fullmatch(r"=[^=*?]+", each)}
        self._pieces, by_piece = ahocorasick.Automaton(), defaultdict[str, list[int]](list)
        for i in sorted(set(range(len(patterns))) - set(self._exact.values())):
            by_piece[max(re.split(r"[*?]", f"^{patterns[i].lstrip('=')}$"), key=len)].append(i)  # no word holds ^ or $
        for piece, numbers in by_piece.items():
            self._pieces.add_word(piece, numbers)
        self._pieces.make_automaton()

    def fitting(self, spelled: list[str], folded: list[str]) -> list[tuple[int, int]]:
        """Sorted pairs of a word's place and a pattern that it fits, given the words in their own case and folded.

        A word with a possessive ending also fits whatever it fits without.
        """
        owned, places = [i for i, word in enumerate(folded) if "'" in word], range(len(folded))
        if owned:
            places = [*places, *owned]
            spelled, folded = ([*words, *(without_possessive(words[i]) for i in owned)] for words in (spelled, folded))
        exact = compress(count(), map(self._exact.__contains__, folded))
        found = {(places[i], self._exact[folded[i]]) for i in exact}
        if len(self._pieces):
            found.update(
                (place, i) for place, *word in zip(places, spelled, folded, strict=True) for i in self._others(*word)
            )
        return sorted(found)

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
