"""What the words of documents mean to a model's automaton."""

from itertools import repeat
from operator import is_not

import numpy as np

from ..compiler.model import Model
from ..engine.match import HAS_PATTERNS, NO_SYMBOLS, Symbols
from ..native.arrays import Array, Lists, appended, starts_of
from ..text.patterns import Patterns, has_cased
from ..text.sieve import build_sieve
from ..text.word_table import NewWords
from ..text.words import fold, with_own_case


class Lexicon:
    """Gives the symbols of words."""

    def __init__(self, model: Model) -> None:
        self._analysis, self.keeps_case = model.settings.analysis, has_cased(model.patterns)
        self._stems = {stem: symbol for symbol, stem in enumerate(model.stems, 1)}
        self._patterns = Patterns(model.patterns, self._analysis) if model.patterns else None
        self.sieve = build_sieve(model.stems, model.patterns, self._analysis)

    def symbols(self, new: NewWords) -> tuple[Array, Lists | None]:
        """Each new number's stem and, if the rules have any patterns, those that it fits."""
        (count, places, spelled), stems = new, np.zeros(new.total, np.int32)
        folded = (
            [fold(with_own_case(each, self._analysis.language)) for each in spelled] if self.keeps_case else spelled
        )
        stems[places] = np.fromiter(
            map(self._stems.get, self._analysis.stems(folded), repeat(0)), np.int32, len(folded)
        )
        if not self._patterns:
            return stems, None
        owners, patterns = np.array(self._patterns.fitting(spelled, folded), np.int32).reshape(-1, 2).T
        stems[places[owners]] |= HAS_PATTERNS
        return stems, Lists(starts_of(np.bincount(places[owners], minlength=count)), patterns + len(self._stems) + 1)


class KnownWords:
    """The symbols of a word table's numbers. The table knows only this, so that a workspace is in no cycle."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._words = lexicon, 0
        self.symbols = NO_SYMBOLS

    def learn(self, words: NewWords) -> None:
        """`symbols` stays the same object for as long as its arrays have room."""
        (stems, patterns), (new_stems, new) = self.symbols, self._lexicon.symbols(words)
        if new:
            used = int(patterns.starts[self._words])
            starts = appended(patterns.starts, self._words + 1, new.starts[1:] + used)
            patterns = Lists(starts, appended(patterns.items, used, new.items))
        stems = appended(stems, self._words, new_stems)
        if any(map(is_not, (stems, *patterns), (self.symbols.stem, *self.symbols.patterns))):
            self.symbols = Symbols(stems, patterns)
        self._words += words.total
