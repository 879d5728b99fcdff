"""What a general word list says of a language: which words are real, and which known words a slip could mean."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from ...dsl.native.arrays import Array
from ...dsl.text.analysis import ISO_CODES, UNSTEMMED_LANGUAGES, Analysis
from ...dsl.text.slips import Slips, may_be_slip
from .terms import Terms

_CODES = ISO_CODES | {"english": "en", "porter": "en", "norwegian": "nb", "serbian": "sh", "tamil": "ta"}
_SURELY_REAL = 50_000  # of the commonest words. The list has misspellings too, further down.
_BACKGROUND_WORDS = 10_000  # enough to outweigh a few dozen short texts, and too few to matter beside thousands
_SLIP_RATE = 0.01  # a misspelling is rarer than this share of the word that was meant
_INFLECTED_SHARE = 0.05  # of an everyday word's uses, at least so many have another ending


class WordList:
    """The words of wordfreq, by Robyn Speer. It is empty for a language that wordfreq lacks."""

    def __init__(self, analysis: Analysis) -> None:
        import wordfreq

        code, self._analysis = _CODES.get(analysis.language, ""), analysis
        is_listed = code in wordfreq.available_languages() and analysis.language not in UNSTEMMED_LANGUAGES
        self._frequencies = wordfreq.get_frequency_dict(code) if is_listed else {}
        self.common = frozenset(islice(self._frequencies, _SURELY_REAL))

    def __bool__(self) -> bool:
        return bool(self._frequencies)

    def is_everyday(self, word: str) -> bool:
        """Whether a folded word is inflected as ordinary words are, and so is not only an abbreviation."""
        own = self._frequencies.get(word, 0.0)
        return word in self.common and self._of_stems[self._analysis.stems([word])[0]] >= own * (1 + _INFLECTED_SHARE)

    def background(self, terms: Terms) -> Array:
        """By term: how often a few pages of general text hold it. A part of a word counts as its commonest word."""
        of_stems, (starts, forms) = self._of_stems, terms.vocabulary.spellings
        stems = self._analysis.stems(terms.forms)
        shares = np.array([of_stems[stem] or self._frequencies.get(stem, 0.0) for stem in stems])
        plain = np.multiply.reduceat(shares[forms], starts[: terms.learnable]) if terms.learnable else shares[:0]
        return _BACKGROUND_WORDS * np.append(plain, np.append(plain, 0.0)[terms.heads])

    def known_words(self, ranks: dict[str, int], others: Iterable[str]) -> dict[str, int]:
        """The words that a slip can mean; and with a rank of 0, the real words that would be taken for their slips."""
        slips, frequency = Slips(ranks), self._plain.get
        real = [
            word
            for word, meant in slips.readings(list(self._plain)).items()
            if word in self._common_plain or frequency(word, 0) >= _SLIP_RATE * frequency(meant, 0)
        ]
        return dict.fromkeys([*real, *slips.readings(list(others))], 0) | ranks

    @cached_property
    def _plain(self) -> dict[str, float]:
        """By word without its accents."""
        plain = self._analysis.plain
        return {plain(word): each for word, each in reversed(self._frequencies.items()) if may_be_slip(word)}

    @cached_property
    def _common_plain(self) -> set[str]:
        return set(map(self._analysis.plain, self.common))

    @cached_property
    def _of_stems(self) -> Counter[str]:
        words, sums = sorted(self.common), Counter[str]()
        for word, stem in zip(words, self._analysis.stems(words), strict=True):
            sums[stem] += self._frequencies[word] * word.isalpha()  # pyright: ignore[reportArgumentType]
        return sums


word_list = lru_cache(maxsize=2)(WordList)
