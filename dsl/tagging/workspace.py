"""What one thread needs in order to tag: a table of the words it has met, and scratch arrays."""

from itertools import repeat

import numpy as np

from ..compiler.model import Model
from ..engine.decide import Selection
from ..engine.evaluate import evaluate_scratch
from ..engine.match import Hits
from ..engine.occurrences import LAST
from ..engine.pipeline import Arrays, Ask, Engine
from ..engine.positional import Finder, Slice, find, hold_finder
from ..native.arrays import Array, Lists, distinct_by, row_of_each, take_lists, take_rows
from ..native.jit import hold_later
from ..text.fields import TEXT_FIELD
from ..text.scanner import NUMBERS, SPELLING_BYTES, Words
from ..text.texts import Texts, encode, shown
from ..text.word_table import Layout, WordTable
from .explaining import Matches, Trace
from .lexicon import KnownWords, Lexicon
from .results import Results, Tag
from .single import Single

# Past either bound the word table starts afresh. It then takes about 20 MB.
MOST_SPELLINGS = 240_000
MOST_SPELLING_BYTES = 8 << 20

_NO_LISTS = Lists(np.zeros(0, np.int64), np.zeros(0, np.int32))


class Workspace:
    def __init__(self, model: Model, lexicon: Lexicon) -> None:
        self._model, self._lexicon = model, lexicon
        self._engine = Engine(model.tables, has_scorer=bool(model.tables.scorer.seen.any()), meaning=model.meaning)
        self._is_positional = len(model.positional.terms) > 0
        self._is_straight = not (self._is_positional or model.settings.html or model.encoder.digest)
        self._held_symbols, self._finder, self._single_for = None, None, (None, None)
        self._forget_words()

    def tag(self, texts: Texts, selection: Selection, tell: bool, ask: Ask | None) -> Results:
        texts, part, found, words = self._read(texts, tell)
        tags, marks, told, ranked, scores = self._engine.conclude(*found, selection, tell, ask)
        trace = Trace(told, self._matches(texts, part, told.hits, told.scoring.fired)) if part and told else None
        census = self._engine.census(words, self._known.symbols.stem, scores, tags) if selection.census else None
        return Results(self._model, tags, marks, trace, ranked, census)

    def tag_one(self, text: str, min_score: float, most_specific: bool) -> list[Tag] | None:
        """A quicker way to the tags of one text; or None where that is not open."""
        data, table = text.encode("utf-8", "replace"), self._table_with_room()
        while self._is_straight:
            if self._single_for[0] is not table.held or self._single_for[1] is not self._known.symbols:
                if not (stages := self._engine.straight(self._known.symbols)):
                    break
                self._single = Single(table, stages, self._model.categories, len(self._model.tables.regions.upper) > 0)
                self._single_for = table.held, self._known.symbols
            if (tags := self._single.tag(data, min_score, most_specific)) is not None:
                return tags
            if not table.take_in_new_chunks():
                table.words(next(encode([text])))
        self._is_straight = False
        return None

    def found(self, texts: Texts) -> tuple[Hits, Lists]:
        """The terms that each document hits, and the rules that fire on it."""
        hits, fired = self._read(texts, False)[2]
        return Hits(*hits), Lists(*fired)

    def _read(self, texts: Texts, with_places: bool) -> tuple[Texts, Slice | None, tuple[Arrays, Arrays], Words]:
        table = self._table_with_room()
        texts, part, positional = shown(texts) if self._model.settings.html else texts, None, _NO_LISTS
        if with_places or self._is_positional:
            words, layout = table.words_and_layout(texts)
            part = self._slice(texts, words, layout)
        else:
            words = table.words(texts)
        if self._held_symbols is not self._known.symbols:
            self._held_symbols, self._finder = self._known.symbols, None
        if part and self._is_positional:
            positional = Lists(*self._find(part, _NO_LISTS)[:2])
        return texts, part, self._engine.find(words, self._known.symbols, positional), words

    def _table_with_room(self) -> WordTable:
        if self._table.counters[NUMBERS] > MOST_SPELLINGS or self._table.counters[SPELLING_BYTES] > MOST_SPELLING_BYTES:
            self._forget_words()
        return self._table

    def _forget_words(self) -> None:
        self._known = KnownWords(self._lexicon)
        analysis, lexicon = self._model.settings.analysis, self._lexicon
        self._table = WordTable(self._known.learn, analysis, lexicon.keeps_case, lexicon.sieve)

    def _slice(self, texts: Texts, words: Words, layout: Layout) -> Slice:
        numbers = {name: i for i, name in enumerate(self._model.fields)}
        fields = np.fromiter(map(numbers.get, _field_names(texts), repeat(-1)), np.int32)
        return Slice(texts.data, texts.spans, fields, *words, *layout)

    def _find(self, part: Slice, asked: Lists) -> tuple[Array, ...]:
        if self._finder is None:
            automaton, positional = self._model.tables.automaton, self._model.positional
            by_term = np.zeros((2, len(automaton.failure)), np.int64)
            scratch = self._engine.matching, evaluate_scratch(positional.guards), *by_term
            self._finder = hold_later(Finder(self._known.symbols, automaton, positional, *scratch), hold_finder)
        return find(self._finder, part, asked)

    def _matches(self, texts: Texts, part: Slice, hits: Hits, fired: Lists) -> Matches:
        sources = self._model.tables.sources
        cues, of_rules = sources.cues.starts, take_lists(sources.rule_terms, fired.items)
        is_cue = cues[hits.terms + 1] > cues[hits.terms]
        documents = np.concatenate([row_of_each(hits.starts)[is_cue], row_of_each(of_rules.starts[fired.starts])])
        asked = distinct_by(documents, np.concatenate([hits.terms[is_cue], of_rules.items]), len(hits.lengths))
        starts, terms, ends, found = self._find(part, Lists(asked.starts, self._model.programs_or_terms[asked.items]))
        offsets = part.starts[row_of_each(ends[starts])]
        firsts, lasts = offsets + (found >> 32), offsets + (found & LAST)
        readings = list(self._known.readings)
        slipped = np.flatnonzero(np.isin(part.numbers, readings)) if readings else ends[:0]
        bounds = np.stack([slipped.searchsorted(firsts), slipped.searchsorted(lasts, "right")], axis=1).ravel()
        slips = [
            (part.data[start:end].tobytes().decode(), self._known.readings[number])
            for (start, end), number in zip(part.places[slipped].tolist(), part.numbers[slipped].tolist(), strict=True)
        ]
        spans = _spans(part, np.append(firsts, slipped), np.append(lasts, slipped))
        within = Lists(*take_rows(bounds, 2 * np.arange(len(firsts))))
        return Matches(Lists(starts, terms), ends, spans, _field_names(texts), slips, within)


def _spans(part: Slice, firsts: Array, lasts: Array) -> Array:
    """For runs of a slice's words: the text that each is in, and its start and its end there in characters."""
    in_text = part.texts[firsts]
    places = np.stack([part.places[firsts, 0], part.places[lasts, 1], part.spans[in_text, 0]])
    # A place in bytes, less the bytes before it that only continue a character, is one in characters.
    continuing = np.flatnonzero(part.data[part.spans.min() : part.spans.max()] & 0xC0 == 0x80) + part.spans.min()
    start, end, origin = places - np.searchsorted(continuing, places)
    return np.stack([in_text, start - origin, end - origin], axis=1)


def _field_names(texts: Texts) -> list[str]:
    return texts.fields.names if texts.fields else [TEXT_FIELD] * len(texts.spans)
