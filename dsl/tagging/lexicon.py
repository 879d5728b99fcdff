"""What the words of documents mean to a model's automaton."""

from itertools import compress, repeat
from operator import is_not, not_

import numpy as np

from ..compiler.model import Model
from ..engine.match import HAS_PATTERNS, NO_SYMBOLS, Symbols
from ..native.arrays import Array, Lists, appended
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

    def symbols(self, new: NewWords) -> tuple[Array, Lists | None, dict[int, str]]:
        """Each new number's stem; the patterns that it fits, if the rules have any; and what each slip is read as.

        A word whose stem a rule or a cue has is no slip.
        """
        (count, places, spelled), stems = new, np.zeros(new.total, np.int32)
        folded = self._folded(spelled) if self.keeps_case else spelled
        found, read = self._symbols_of(folded), {}
        if self._analysis.known_words and (slips := self._analysis.slips(list(compress(folded, map(not_, found))))):
            read = {i: slips[folded[i]] for i in compress(range(len(folded)), map(slips.__contains__, folded))}
            for i, symbol in zip(read, self._symbols_of(list(read.values())), strict=True):
                found[i] = symbol
        stems[places], readings = found, {int(places[i]): word for i, word in read.items()}
        if not self._patterns:
            return stems, None, readings
        owners, patterns = self._patterns.fitting(spelled, folded, read)
        owners = places[owners]
        stems[owners] |= HAS_PATTERNS
        return stems, Lists(owners.searchsorted(np.arange(count + 1)), patterns + (len(self._stems) + 1)), readings

    def _folded(self, spelled: list[str]) -> list[str]:
        text = with_own_case("\n".join(spelled), self._analysis.language)
        return (text.lower() if text.isascii() else "\n".join(map(fold, text.split("\n")))).split("\n")[: len(spelled)]

    def _symbols_of(self, folded: list[str]) -> list[int]:
        return list(map(self._stems.get, self._analysis.stems(folded), repeat(0)))


class KnownWords:
    """The symbols of a word table's numbers. The table knows only this, so that a workspace is in no cycle."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._words = lexicon, 0
        self.symbols, self.readings = NO_SYMBOLS, dict[int, str]()
        """`readings` has what the number of each slip is read as."""

    def learn(self, words: NewWords) -> None:
        """`symbols` stays the same object for as long as its arrays have room."""
        (stems, patterns), (new_stems, new, readings) = self.symbols, self._lexicon.symbols(words)
        self.readings |= {self._words + number: word for number, word in readings.items()}
        if new:
            used = int(patterns.starts[self._words])
            starts = appended(patterns.starts, self._words + 1, new.starts[1:] + used)
            patterns = Lists(starts, appended(patterns.items, used, new.items))
        stems = appended(stems, self._words, new_stems)
        if any(map(is_not, (stems, *patterns), (self.symbols.stem, *self.symbols.patterns))):
            self.symbols = Symbols(stems, patterns)
        self._words += words.total
