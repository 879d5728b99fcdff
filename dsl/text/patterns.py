"""Finds the wildcard patterns that a word fits."""

import fnmatch
import re
from collections.abc import Callable

import ahocorasick


class Patterns:
    """Looks for each pattern's longest literal piece in one pass, and tests only those that it finds."""

    def __init__(self, patterns: list[str]) -> None:
        self._patterns = patterns
        self._tests: dict[int, Callable[[str], object]] = {}
        by_piece: dict[str, list[int]] = {"^": []}
        for i, pattern in enumerate(patterns):
            piece = max(re.split(r"[*?]", f"^{pattern}$"), key=len)  # no word holds ^ or $
            by_piece.setdefault(piece, []).append(i)
        self._pieces = ahocorasick.Automaton()
        for piece, numbers in by_piece.items():
            self._pieces.add_word(piece, numbers)
        self._pieces.make_automaton()

    def fitting(self, word: str) -> list[int]:
        candidates = {i for _, numbers in self._pieces.iter(f"^{word}$") for i in numbers}
        return [i for i in candidates if self._test(i)(word)]

    def _test(self, i: int) -> Callable[[str], object]:
        if i not in self._tests:
            self._tests[i] = re.compile(fnmatch.translate(self._patterns[i])).match  # which cannot backtrack far
        return self._tests[i]
