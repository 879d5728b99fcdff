"""Finds the documents on which an expression fires, without reading them where the words alone decide it."""

import re
from functools import cached_property, lru_cache

import numpy as np

from ...dsl.compiler.spellings import Spellings
from ...dsl.folder.settings import Settings
from ...dsl.language.calls import choices_of
from ...dsl.language.syntax import ANY_WORD, And, Call, Expression, Not, Or, Term
from ...dsl.native.arrays import Array, Lists, grouped, take_lists
from ...dsl.tagging.probe import matching_documents
from ...dsl.text.clitics import without_possessive
from ...dsl.text.patterns import Patterns
from ...dsl.text.words import fold, is_pattern, with_own_case
from .store import Names, Store

Bounds = tuple[Array, Array]
"""Two masks over the documents: where an expression surely holds, and where it may."""


class Index:
    """A corpus's words, by their forms and stems."""

    def __init__(self, store: Store, names: Names, settings: Settings) -> None:
        self.store, self.forms, self._settings, self._analysis = store, names.forms, settings, settings.analysis
        self._stems = {stem: number for number, stem in enumerate(names.stems, 1)}
        self._forms_of = Lists(*grouped(store.stem_of, len(names.stems) + 1))
        self._places, self._has_words = Lists(store.place_starts, store.places), np.diff(store.word_starts) > 0
        self._nowhere = np.zeros(len(self._has_words), bool)
        self._fitting = lru_cache(1 << 12)(self._find_forms)

    def __len__(self) -> int:
        return len(self._has_words)

    def matches(self, expression: Expression) -> Array:
        """The sorted numbers of the documents on which it fires. Its lists must have been filled in."""
        expression = Spellings(self._settings).widened(expression)
        sure, possible = (self._has_words,) * 2 if expression == ANY_WORD else self._bounds(expression)
        found = sure & self._has_words
        if possible is not sure and len(doubtful := np.flatnonzero(possible & ~sure)):
            (fired,) = matching_documents([expression], self.store.contents(doubtful), self._analysis)
            found[doubtful[fired]] = True
        return np.flatnonzero(found)

    def _bounds(self, expression: Expression) -> Bounds:
        """The two masks are one object where the index leaves no doubt."""
        match expression:
            case Term():
                found = self._holding(expression)
                is_placed = expression.field or expression.gaps or expression.words[0].startswith("==")
                return self._nowhere if is_placed else found, found
            case Not(operand):
                sure, possible = self._bounds(operand)
                return (opposite := ~possible), opposite if sure is possible else ~sure
            case And(operands) | Or(operands):
                join = np.logical_and if isinstance(expression, And) else np.logical_or
                sure, possible = self._bounds(operands[0])
                for own_sure, own_possible in map(self._bounds, operands[1:]):
                    is_exact, sure = sure is possible and own_sure is own_possible, join(sure, own_sure)
                    possible = sure if is_exact else join(possible, own_possible)
                return sure, possible
            case Call("atleast", number):
                return self._nowhere, np.sum([self._bounds(e)[1] for e in choices_of(expression)], axis=0) >= number
            case Call(name, _, operands):
                return self._nowhere, self._bounds(operands[0] if name == "outside" else And(operands))[1]
        raise AssertionError("lists have been filled in")

    def _holding(self, term: Term) -> Array:
        """The documents that hold a term's words in a row. The search starts from its rarest word."""
        store, forms = self.store, list(map(self._fitting, term.words))
        counts = [int((store.place_starts[each + 1] - store.place_starts[each]).sum()) for each in forms]
        rarest, found = counts.index(min(counts)), np.zeros(len(self), bool)
        if len(forms[rarest]) > 50:
            places = take_lists(self._places, forms[rarest]).items
        else:
            places = np.concatenate([store.places[:0], *map(self._places.at, forms[rarest])])
        for i, each in enumerate(forms):
            if i != rarest:
                fits = np.zeros(len(self.forms), bool)
                fits[each] = True
                places = places[fits[store.words.take(places + (i - rarest), mode="clip")]]
        owners = store.owners[places]
        if len(forms) > 1:
            firsts, ends = places - rarest, store.word_starts[owners + 1]
            owners = owners[(firsts >= store.word_starts[owners]) & (firsts + len(forms) <= ends)]
        found[owners] = True
        return found

    def _find_forms(self, word: str) -> Array:
        """The forms that a term's word matches, as they are typed or as they are read."""
        forms, (wanted,) = self._typed_forms(word), self._analysis.term_forms([word])
        slips, readings, stems = self._slips
        if wanted[0] == "=" or not len(slips):
            return forms
        is_wild = is_pattern(wanted)
        places = Patterns([wanted], self._analysis).fitting(readings, readings)[0] if is_wild else stems == wanted
        return np.union1d(forms, slips[places])

    @cached_property
    def _slips(self) -> tuple[Array, list[str], Array]:
        """The forms that are slips, what they are read as, and the stems of those words."""
        read = self._analysis.slips(self.forms)
        slips = [i for i, form in enumerate(self.forms) if form in read]
        readings = [read[f] for f in self.forms if f in read]
        return np.array(slips, np.int64), readings, np.array(self._analysis.stems(readings), object)

    def _typed_forms(self, word: str) -> Array:
        """Letter case is left to the engine."""
        if word.startswith("=="):
            word = "=" * (not is_pattern(word[2:])) + fold(with_own_case(word[2:], self._analysis.language))
        (wanted,) = self._analysis.term_forms([word])
        if not is_pattern(wanted):
            return take_lists(self._forms_of, np.array([self._stems.get(wanted, 0)])).items
        if wanted[0] == "=":  # the word, and its possessive
            stems = [self._stems.get(stem, 0) for stem in set(self._analysis.stems([wanted[1:], f"{wanted[1:]}'s"]))]
            near = take_lists(self._forms_of, np.array(stems)).items.tolist()
            exact = [form for form in near if wanted[1:] in (self.forms[form], without_possessive(self.forms[form]))]
            return np.array(exact, np.int64)
        text, starts = self._spelled
        piece = max(re.split(r"[*?]", f"\n{wanted}"), key=len)
        ends = [each.end() - 1 for each in re.finditer(re.escape(piece), text)]
        near = np.unique(starts.searchsorted(ends, "right") - 1)
        spelled = [self.forms[form] for form in near.tolist()]
        return near[Patterns([wanted], self._analysis).fitting(spelled, spelled)[0]]

    @cached_property
    def _spelled(self) -> tuple[str, Array]:
        """All forms without their accents, each after a line feed; and where those line feeds are."""
        plain = list(map(self._analysis.plain, self.forms))
        lengths = np.fromiter(map(len, plain), np.int64, len(plain)) + 1
        return "\n".join(["", *plain]), lengths.cumsum() - lengths
