"""What the words of documents mean to a model's automaton."""

from itertools import repeat
from operator import is_not

import numpy as np

from ..compiler.model import Model
from ..engine.match import NO_SYMBOLS, Symbols
from ..native.arrays import Array, Lists, appended, lists_of
from ..text.patterns import Patterns, has_cased
from ..text.words import fold, with_own_case


class Lexicon:
    """The symbols of words."""

    def __init__(self, model: Model) -> None:
        self._analysis, self.keeps_case = model.settings.analysis, has_cased(model.patterns)
        self._stems = {stem: symbol for symbol, stem in enumerate(model.stems, 1)}
        self._patterns = Patterns(model.patterns) if model.patterns else None

    def symbols(self, words: list[str]) -> tuple[Array, Lists | None]:
        """Each word's stem and, if the rules have any patterns, those that it fits."""
        folded = [fold(with_own_case(word, self._analysis.language)) for word in words] if self.keeps_case else words
        stems = np.fromiter(map(self._stems.get, self._analysis.stems(folded), repeat(0)), np.int32, len(words))
        if not self._patterns:
            return stems, None
        starts, numbers = lists_of(list(map(self._patterns.fitting, words, folded, map(self._analysis.plain, folded))))
        return stems, Lists(starts, numbers + (len(self._stems) + 1))


class KnownWords:
    """The symbols of a word table's numbers. The table knows only this, so that a workspace is in no cycle."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._words = lexicon, 0
        self.symbols = NO_SYMBOLS

    def learn(self, words: list[str]) -> None:
        """`symbols` stays the same object for as long as its arrays have room."""
        (stems, patterns), (new_stems, new) = self.symbols, self._lexicon.symbols(words)
        if new:
            used = int(patterns.starts[self._words])
            starts = appended(patterns.starts, self._words + 1, new.starts[1:] + used)
            patterns = Lists(starts, appended(patterns.items, used, new.items))
        stems = appended(stems, self._words, new_stems)
        if any(map(is_not, (stems, *patterns), (self.symbols.stem, *self.symbols.patterns))):
            self.symbols = Symbols(stems, patterns)
        self._words += len(words)
