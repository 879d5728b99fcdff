"""Finds the patterns that a word fits: wildcards, exact forms (`=rates`) and exact letter case (`==AIDS`)."""

import fnmatch
import re
from collections.abc import Callable
from functools import lru_cache

import ahocorasick

from .clitics import without_possessive
from .words import BREAK

_CASED = "=="


def has_cased(patterns: list[str]) -> bool:
    return any(pattern.startswith(_CASED) for pattern in patterns)


class Patterns:
    """Looks for each pattern's longest literal piece in one pass, and tests only those that it finds."""

    def __init__(self, patterns: list[str]) -> None:
        self._patterns = patterns
        by_piece: dict[str, list[int]] = {"^": []}
        for i, pattern in enumerate(patterns):
            piece = max(re.split(r"[*?]", f"^{pattern.lstrip('=')}$"), key=len)  # no word holds ^ or $
            by_piece.setdefault(piece, []).append(i)
        self._pieces = ahocorasick.Automaton()
        for piece, numbers in by_piece.items():
            self._pieces.add_word(piece, numbers)
        self._pieces.make_automaton()

    def fitting(self, spelled: str, folded: str, plain: str) -> list[int]:
        """The numbers of the patterns that a word fits, given its own letter case, folded, and without accents.

        A word with a possessive ending also fits whatever it fits without.
        """
        found = self._fitting(spelled, folded, plain) if folded else []
        if (bare := without_possessive(folded)) != folded:
            found = sorted({*found, *self._fitting(without_possessive(spelled), bare, without_possessive(plain))})
        return found

    def _fitting(self, spelled: str, folded: str, plain: str) -> list[int]:
        text = f"^{folded}$" if spelled == folded == plain else f"^{folded}$^{spelled}$^{plain}$"
        by_marks = ("" if plain == BREAK else plain, folded, spelled)
        candidates = {i for _, numbers in self._pieces.iter(text) for i in numbers}
        tried = ((i, by_marks[self._patterns[i].count("=", 0, 2)]) for i in candidates)
        return [i for i, word in tried if word and _test(self._patterns[i])(word)]


@lru_cache(maxsize=1 << 16)
def _test(pattern: str) -> Callable[[str], object]:
    pattern = pattern.lstrip("=")
    if "?" not in pattern and "*" not in pattern[:-1]:
        return (lambda word: word.startswith(pattern[:-1])) if pattern.endswith("*") else pattern.__eq__
    return re.compile(fnmatch.translate(pattern)).match  # which cannot backtrack far
