"""What one thread needs in order to tag: a table of the words it has met, and scratch arrays."""

from itertools import repeat
from operator import is_not

import numpy as np

from .arrays import Array, Lists, lists_of
from .engine.decide import Selection, Tags
from .engine.match import Hits, Symbols
from .engine.pipeline import Trace, hold_engine, new_scratch, run
from .engine.stack import Scores
from .model import Model
from .text.patterns import Patterns
from .text.word_table import Texts, WordTable

# Past either bound the word table starts afresh. It then takes about 20 MB.
MOST_SPELLINGS = 240_000
MOST_SPELLING_BYTES = 8 << 20


class Lexicon:
    """The symbols of folded words."""

    def __init__(self, model: Model) -> None:
        self._analysis = model.settings.analysis
        self._stems = {stem: symbol for symbol, stem in enumerate(model.stems, 1)}
        self._patterns = Patterns(model.patterns) if model.patterns else None

    def stems(self, words: list[str]) -> Array:
        return np.fromiter(map(self._stems.get, self._analysis.stems(words), repeat(0)), np.int32, len(words))

    def patterns(self, words: list[str]) -> Lists | None:
        if not self._patterns:
            return None
        starts, numbers = lists_of([self._patterns.fitting(word) for word in words])
        return Lists(starts, numbers + (len(self._stems) + 1))


class Workspace:
    def __init__(self, model: Model, lexicon: Lexicon) -> None:
        self._tables, self._lexicon = model.tables, lexicon
        self._scratch = new_scratch(model.tables)
        self._forget_words()

    def tag(self, texts: Texts, selection: Selection, tell: bool) -> tuple[Tags, Trace | None]:
        words = self._table.words(texts)
        tags, told = run(*words, self._held, *selection, tell)
        if self._table.numbers > MOST_SPELLINGS or self._table.spelling_bytes > MOST_SPELLING_BYTES:
            self._forget_words()
        return Tags(*tags), told and Trace(Hits(*told[0]), Lists(*told[1]), Scores(*told[2]), told[3])

    def _forget_words(self) -> None:
        self._symbols, self._words = Symbols(np.zeros(0, np.int32), lists_of([])), 0
        self._table = WordTable(self._learn)

    def _learn(self, words: list[str]) -> None:
        stems, patterns = self._symbols
        if new := self._lexicon.patterns(words):
            used = int(patterns.starts[self._words])
            starts = _appended(patterns.starts, self._words + 1, new.starts[1:] + used)
            patterns = Lists(starts, _appended(patterns.items, used, new.items))
        symbols = Symbols(_appended(stems, self._words, self._lexicon.stems(words)), patterns)
        if any(map(is_not, (symbols.stem, *symbols.patterns), (stems, *self._symbols.patterns))):
            self._symbols, self._held = symbols, hold_engine((symbols, self._tables, self._scratch))
        self._words += len(words)


def _appended(array: Array, used: int, more: Array) -> Array:
    if used + len(more) > len(array):
        array = np.concatenate([array[:used], np.zeros(used + len(more), array.dtype)])
    array[used : used + len(more)] = more
    return array
