"""Compares a rule set's rules with those that its gated scorer was fitted with, and compiles the differences."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..engine.edits import Edits
from ..folder.rule_set import RuleSet
from ..folder.weights import GATED, fitted_rules
from ..language.canonical import Forms
from ..language.logic import Logic
from ..language.syntax import ANY_WORD, Rule, Term, asked_terms, atoms_of, terms_of
from ..native.arrays import Lists, list_of, lists_by, lists_of, row_of_each, transposed
from ..text.patterns import Patterns
from ..text.words import fold
from .model import Model
from .tables import no_edits


class Edited(NamedTuple):
    """How one category's rules differ from the fitted ones."""

    fitted: dict[tuple[Any, ...], float]
    """By the fields of a present rule, less its expression: the confidence of the fitted rule that it is or
    narrows, or 0 for a new one."""
    withdrawn: list[Rule]


def edited_categories(rule_set: RuleSet, replaced: Mapping[int, Sequence[Rule]]) -> dict[int, Edited]:
    """How some categories would differ from what a gated scorer was fitted with, if they had these rules."""
    weights, number = rule_set.weights, rule_set.taxonomy.number
    if not weights or weights.kind != GATED:
        return {}
    tied, forms = defaultdict[int, list[Rule]](list), Forms(rule_set.settings.analysis)
    for block in (each for each in rule_set.blocks if number[each.category] in replaced):
        tied[number[block.category]] += (Rule(cue.term, 0.0) for cue in block.cues if cue.is_tied)
    return {
        c: _edited([*fitted_rules(weights.fitted[c]), *tied[c]], [rule for rule in rules if not rule.never], forms)
        for c, rules in replaced.items()
    }


def _edited(fitted: list[Rule], present: list[Rule], forms: Forms) -> Edited:
    implies, strengths = Logic(forms).implies, defaultdict[str, float](float)
    confidences = {forms.of(rule.expression): rule.confidence or 0 for rule in reversed(fitted)}
    before = {}
    for rule in present:
        form = forms.of(rule.expression)
        strengths[form] = max(strengths[form], rule.strength)
        wider = (each for each in fitted if each.expression != ANY_WORD and implies(rule.expression, each.expression))
        known = confidences.get(form)
        before[rule[1:]] = max((each.confidence or 0 for each in wider), default=0) if known is None else known
    withdrawn = [rule for rule in fitted if strengths[forms.of(rule.expression)] < max(rule.confidence or 0, 1e-9)]
    return Edited(before, [rule for rule in withdrawn if rule.expression != ANY_WORD])


class States:
    """Finds terms among the states of a model's automaton."""

    def __init__(self, model: Model) -> None:
        self._model, self._analysis = model, model.settings.analysis
        self._forms = Forms(self._analysis)
        self._symbols = {s: i for i, s in enumerate([*model.stems, *model.patterns], 1)}

    @cached_property
    def _edges(self) -> dict[int, int]:
        keys, targets = self._model.tables.automaton[:2]
        return dict(zip(keys[keys != 0].tolist(), targets[keys != 0].tolist(), strict=True))

    def of_spellings(self, spellings: Sequence[str]) -> int:
        """The state of the term with these stems or patterns, or 0 if the model does not look for it."""
        state = self._symbols.get(spellings[0], 0) if spellings else 0
        for spelling in spellings[1:]:
            state = self._edges.get(state << 32 | self._symbols.get(spelling, 0), 0)
        return state if len(spellings) == 1 or self._model.tables.automaton.phrase_end[state] == state else 0

    def of(self, term: Term) -> int:
        return self.of_spellings([self._forms[word] for word in term.words])

    def loosely(self, term: Term) -> set[int]:
        """The states of a term as it is written, and with its exact words stemmed."""
        stemmed = Term(tuple(fold(word.lstrip("=")) for word in term.words))
        return {self.of(term), self.of(stemmed)} - {0}

    def overlaps(self, terms: Sequence[Term]) -> list[list[int]]:
        """For each term: itself, the phrases that hold it, and the wildcards and stems that fit the same word."""
        found, stems = [self.loosely(term) for term in terms], self._model.stems
        singles = [i for i, term in enumerate(terms) if len(term.words) == 1]
        words = [fold(terms[i].words[0].strip("=*")) for i in singles]
        for place, pattern in zip(*(each.tolist() for each in self._patterns.fitting(words, words)), strict=True):
            found[singles[place]].add(len(stems) + 1 + pattern)
        if wild := [i for i in singles if "*" in terms[i].words[0]]:
            spellings = [each.strip("*") for each in self._symbols]
            own = {self._forms[terms[i].words[0]]: set[int]() for i in wild}
            fitting, symbols = Patterns(list(own), self._analysis).fitting(spellings, spellings), list(own.values())
            for place, pattern in zip(*(each.tolist() for each in fitting), strict=True):
                symbols[pattern].add(place + 1)
            for i in wild:
                found[i] |= own[self._forms[terms[i].words[0]]]
        return [sorted({holder for state in each for holder in self._holders(state)}) for each in found]

    @cached_property
    def _patterns(self) -> Patterns:
        return Patterns(self._model.patterns, self._analysis)

    @cached_property
    def _with_symbol(self) -> Lists:
        return transposed(self._model.positional.phrases, len(self._symbols) + 1)

    def _holders(self, state: int) -> list[int]:
        phrases = self._model.positional.phrases
        if len(wanted := list_of(phrases, state)) <= 1:  # a word that is only in phrases has no list
            return [state, *list_of(self._with_symbol, state)]
        candidates = ((each, list_of(phrases, each)) for each in list_of(self._with_symbol, wanted[0]))
        return [each for each, own in candidates if any(own[i : i + len(wanted)] == wanted for i in range(len(own)))]


def compile_edits(
    states: States,
    edited: Mapping[int, Edited],
    rules: Iterable[tuple[int, int, Rule]],
    rule_terms: Lists,
    unedited: Edits,
    terms: int,
) -> Edits:
    """`rules` has the number and the category of each rule whose part in `unedited` may have to change."""
    claims, shares, more = unedited.claims.copy(), unedited.shares.copy(), list[tuple[int, int]]()
    for number, category, rule in rules:
        if category in edited and not rule.never:
            confidence, fitted = rule.confidence or 1.0, edited[category].fitted[rule[1:]]
            claims[number], shares[number] = confidence * (confidence > fitted), confidence / max(confidence, fitted)
            more += ((number, state) for term in asked_terms(rule.expression) for state in states.loosely(term))
    entries = [
        (category, term, [states.of(each) if helps else ~states.of(each) for each, helps in literals])
        for category, each in edited.items()
        for rule in each.withdrawn
        for literals in [list(zip(terms_of(rule.expression), (h for _, h in atoms_of(rule.expression)), strict=True))]
        for term, helps in literals
        if helps and states.of(term)
    ]
    if not entries:
        return no_edits(0, 0)._replace(claims=claims, shares=shares, is_learned=unedited.is_learned)
    owners, asked = np.r_[np.c_[row_of_each(rule_terms.starts), rule_terms.items], np.reshape(more, (-1, 2))].T
    return Edits(
        claims,
        shares,
        unedited.is_learned,
        lists_by(owners, asked, len(claims)),
        lists_by(np.array([states.of(term) for _, term, _ in entries]), np.arange(len(entries)), terms),
        np.array([category for category, _, _ in entries], np.int32),
        lists_of([literals for _, _, literals in entries]),
        lists_of(states.overlaps([term for _, term, _ in entries])),
    )
