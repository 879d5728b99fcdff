"""Finds the patterns that a word fits: wildcards, exact forms (`=rates`) and exact letter case (`==AIDS`)."""

import fnmatch
import re
from collections.abc import Callable
from functools import lru_cache

import ahocorasick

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

    def fitting(self, folded: str, spelled: str) -> list[int]:
        text = f"^{folded}$" if spelled == folded else f"^{folded}$^{spelled}$"
        candidates = {i for _, numbers in self._pieces.iter(text) for i in numbers} if folded else ()
        return [
            i for i in candidates if _test(self._patterns[i])(spelled if self._patterns[i][:2] == _CASED else folded)
        ]


@lru_cache(maxsize=1 << 16)
def _test(pattern: str) -> Callable[[str], object]:
    pattern = pattern.lstrip("=")
    if "?" not in pattern and "*" not in pattern[:-1]:
        return (lambda word: word.startswith(pattern[:-1])) if pattern.endswith("*") else pattern.__eq__
    return re.compile(fnmatch.translate(pattern)).match  # which cannot backtrack far
