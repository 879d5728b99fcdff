"""The language settings that rules and documents share."""

import unicodedata
from dataclasses import dataclass
from importlib.metadata import version

import Stemmer

UNSTEMMED_LANGUAGES = ("chinese", "japanese", "thai")
LANGUAGES = tuple(sorted({*Stemmer.algorithms(), *UNSTEMMED_LANGUAGES}))

_LONGEST_STEMMED = 256  # some stemmers take time in the square of a word's length


@dataclass(frozen=True, slots=True)
class Analysis:
    """How folded words become the stems that terms match."""

    language: str = "english"
    stemming: bool = True

    def stems(self, words: list[str]) -> list[str]:
        if not self.stemming or self.language in UNSTEMMED_LANGUAGES:
            return words
        # A stemmer is cheap to make and not thread-safe. Its cache only slows words that come once.
        stem = Stemmer.Stemmer(self.language, 0).stemWord
        return [(len(word) <= _LONGEST_STEMMED and stem(word)) or word for word in words]

    @property
    def fingerprint(self) -> str:
        """Names the installed versions that stems depend on."""
        return f"unicode {unicodedata.unidata_version}, pystemmer {version('PyStemmer')}"
