"""Words whose capitals or symbols make them other words: `==IT` is not "it", and `C++` is not C."""

import re
from collections import Counter
from collections.abc import Container

import numpy as np

from ...dsl.language.syntax import Term
from ...dsl.native.arrays import Array, Lists, take_lists

_WITH_SYMBOLS = re.compile(r"(?<![\w+#])([A-Za-z]++)([+#]++)(?![A-Za-z])")
_IN_CAPITALS = re.compile(r"(?<![A-Z]{2} )\b[A-Z]{2,5}\b(?! [A-Z]{2})")  # and not within a line of capitals
_LEAST_DOCUMENTS, _LEAST_SHARE = 3, 0.05  # of a category, that must hold a variant


def symbol_terms(text: str) -> dict[str, Term]:
    """By folded word: the literal for it and the symbols after it."""
    found = _WITH_SYMBOLS.findall(text) if "+" in text or "#" in text else ()
    return {word.lower(): Term((f"={word.lower()}",), gaps=("", symbols)) for word, symbols in found}


def cased_term(word: str) -> Term:
    return Term((f"=={word}",))


class Variants:
    """Counts the documents that write a letter with symbols, or a stop word in capitals."""

    def __init__(self, stop_words: Container[str]) -> None:
        self._stop_words, self._counts = stop_words, Counter[Term]()

    def add(self, text: str) -> None:
        capitals = {word for word in _IN_CAPITALS.findall(text) if word.lower() in self._stop_words}
        letters = (term for word, term in symbol_terms(text).items() if len(word) == 1)  # a longer word tells enough
        self._counts.update([*letters, *map(cased_term, capitals)])

    def common(self) -> list[Term]:
        return sorted(term for term, count in self._counts.items() if count >= _LEAST_DOCUMENTS)


def is_telling(documents: Array, labels: Lists) -> bool:
    """Whether a variant marks some category. Looking for any other would only cost time in tagging."""
    counts = np.bincount(take_lists(labels, documents[documents < len(labels.starts) - 1]).items)
    sizes = np.bincount(labels.items)[: len(counts)]
    is_precise = counts >= len(documents) * (1 + sizes / (len(labels.starts) - 1)) / 2
    return bool((is_precise & (counts >= np.maximum(_LEAST_DOCUMENTS, _LEAST_SHARE * sizes))).any())
