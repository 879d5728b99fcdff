"""The language settings that rules and documents share."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version

import Stemmer

from .words import fold

UNSTEMMED_LANGUAGES = ("chinese", "japanese", "thai")
LANGUAGES = tuple(sorted({*Stemmer.algorithms(), *UNSTEMMED_LANGUAGES}))

_LONGEST_STEMMED = 256  # some stemmers take time in the square of a word's length


@dataclass(frozen=True)
class Analysis:
    """How folded words become the stems that terms match."""

    language: str = "english"
    stemming: bool = True
    synonyms: tuple[tuple[str, ...], ...] = ()
    """Groups of words that all count as the first."""

    def stems(self, words: list[str]) -> list[str]:
        stems = self._stemmed(words)
        return list(map(self._heads.get, stems, stems)) if self.synonyms else stems

    @cached_property
    def _heads(self) -> dict[str, str]:
        groups = [self._stemmed(list(map(fold, group))) for group in self.synonyms]
        return {stem: group[0] for group in groups for stem in group}

    def _stemmed(self, words: list[str]) -> list[str]:
        if not self.stemming or self.language in UNSTEMMED_LANGUAGES:
            return words
        # A stemmer is cheap to make and not thread-safe. Its cache only slows words that come once.
        stem = Stemmer.Stemmer(self.language, 0).stemWord
        return [(len(word) <= _LONGEST_STEMMED and stem(word)) or word for word in words]

    @property
    def fingerprint(self) -> str:
        """Names the installed versions that stems depend on."""
        return f"unicode {unicodedata.unidata_version}, pystemmer {version('PyStemmer')}"
