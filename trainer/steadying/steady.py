"""Keeps what a folder has wherever a new training says much the same, so that a retraining's diff is small.

This is the one step that compares the two. The learners know nothing of earlier trainings.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...dsl.editing.edited import LEARNED, PINNED, EditedFolder
from ...dsl.editing.figures import MEASURES, measures_text
from ...dsl.folder.weights import SCORER_FILE, Weights, parse_weights
from ...dsl.language.outline import Item
from ...dsl.language.syntax import ANY_WORD, Expression, Term, terms_of
from ...dsl.native.arrays import Array
from ...dsl.tagging.probe import matching_documents
from ..fitting.decisions import MIN_PRECISION
from ..indexing.lookup import Lookup
from ..learned import LOYALTY, LearnedRule
from ..learning.boollear import Search
from ..learning.rules import search_of
from ..methods.training import Training
from .contest import Candidate, at_most, choose
from .rulings import Rulings
from .scope import Scope

_MUCH_THE_SAME = 0.9  # the cosine of a category's old and new cues
_CONFIDENCE_STEP, _PRECISION_STEP = 0.08, 0.1
_SUPPORT_STEP, _SUPPORT_SHARE = 3, 0.3
_THRESHOLD_STEP = 0.051


class Line(NamedTuple):
    """A learned rule as it is to be written."""

    expression: Expression
    confidence: float
    measures: str


class Steadied(NamedTuple):
    """What is to be written. `rules` has the categories that were trained, and `cues` has them all."""

    rules: dict[int, list[Line]]
    cues: list[list[tuple[Term, float]]]
    weights: Weights | None


class Steadying:
    """Categories that were not trained keep their cues and weights."""

    def __init__(self, folder: EditedFolder, training: Training, rulings: Rulings, scope: Scope) -> None:
        self._folder, self._training, self._rulings = folder, training, rulings
        (self._scope, self._comparable), self._ids = scope, training.sample.taxonomy.ids
        self._forms, self._steady = rulings.forms, set[int]()

    def result(self) -> Steadied:
        cues = list(map(self._cues, range(len(self._ids))))
        rules = self._contested() if self._training.learned.confidence else {c: self._rules(c) for c in self._scope}
        lines = {category: self._lines(category, each) for category, each in rules.items()}
        return Steadied(lines, cues, self._weights())

    def _cues(self, category: int) -> list[tuple[Term, float]]:
        """Old cues that agree with the new ones stay, but for any that moved by more than a usual cue weighs."""
        sample, learned = self._training.sample, self._training.learned.cues
        old = [item.value for item in self._folder.cues.items_of(self._ids[category]) if item.kind == "cue"]
        if category not in self._scope:
            return [cue[:2] for cue in old]
        fresh = dict(zip(*(each.tolist() for each in learned[category][:2]), strict=True)) if learned else {}
        if category in self._comparable:
            banned = set(sample.guide(category).banned.tolist())
            known = {n[0]: cue[:2] for cue in old if (n := self._lookup.literals(cue.term)) and n[0] not in banned}
            length = math.hypot(*fresh.values())
            agreement = sum(weight * fresh.get(term, 0) for term, (_, weight) in known.items())
            if agreement >= _MUCH_THE_SAME * length * math.hypot(*(cue.weight for cue in old)) and (old or not fresh):
                self._steady.add(category)
                step = length / math.sqrt(max(len(fresh), 1))
                moved = {t for t in (*known, *fresh) if abs(fresh.get(t, 0) - known.get(t, (t, 0))[1]) > step}
                kept = [cue for term, cue in known.items() if term not in moved]
                new = [(sample.terms[term], weight) for term, weight in fresh.items() if term in moved]
                return sorted(kept + new, key=lambda cue: -cue[1])
        return list(zip(map(sample.terms.__getitem__, fresh), fresh.values(), strict=True))

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self._training.sample.terms, self._training.options.analysis)

    def _old_rules(self, category: int) -> dict[str, Item]:
        """By form, the learned rules that may stay."""
        items = self._folder.rules.items_of(self._ids[category])
        may_stay = category in self._comparable
        return {
            self._forms.of(item.value.expression): item
            for item in items
            if item.role == PINNED
            or (item.role == LEARNED and may_stay and self._rulings.allows(category, item.value.expression))
        }

    def _fresh(self, category: int, rules: list[LearnedRule]) -> list[tuple[Expression, LearnedRule]]:
        """Those that people's rules and rejections leave room for. No newcomer may stand in for a rejected rule."""
        written, old = [(self._training.expression(category, rule), rule) for rule in rules], self._old_rules(category)
        new = [each for each, _ in written if category in self._comparable and self._forms.of(each) not in old]
        reviving = self._rulings.reviving(category, new)
        allowed = (each for each in written if each[0] not in reviving)
        return [each for each in allowed if self._rulings.leaves_room(category, each[0], each[1].confidence)]

    def _rules(self, category: int) -> list[tuple[Expression, LearnedRule]]:
        """An old rule stays while it is nearly worth its line. Beside steady cues, a new one must clearly be."""
        learned, old = self._training.learned, self._old_rules(category)
        least = LOYALTY if category in self._steady else 1
        rules = self._fresh(category, learned.rules[category] + (learned.reserves[category] if old else []))
        return [each for each in rules if each[1].worth >= least or self._forms.of(each[0]) in old]

    def _contested(self) -> dict[int, list[tuple[Expression, LearnedRule]]]:
        """A method without worths has its old and fresh rules compared by the documents that they match."""
        training = self._training
        fresh = {c: self._fresh(c, training.learned.rules[c]) for c in sorted(self._scope)}
        old = {c: list(self._old_rules(c).values()) for c in fresh}
        old = {c: own for c, own in old.items() if own and {i.value.expression for i in own} != dict(fresh[c]).keys()}
        tried = [each for c, own in old.items() for each in (*(i.value.expression for i in own), *dict(fresh[c]))]
        matches = iter(matching_documents(tried, training.texts(), training.options.analysis))
        return fresh | {c: self._contest(c, own, dict(fresh[c]), matches) for c, own in old.items()}

    def _contest(
        self, category: int, old: list[Item], fresh: dict[Expression, LearnedRule], matches: Iterator[Array]
    ) -> list[tuple[Expression, LearnedRule]]:
        """`matches` gives the documents of each old rule, and then of each fresh one."""
        positives = frozenset(self._training.sample.positives(category).tolist())
        confidence_of = self._training.learned.confidence
        assert confidence_of, "only methods that have one are contested"
        confidences = {self._forms.of(expression): rule.confidence for expression, rule in fresh.items()}

        def measured(expression: Expression, item: Item | None = None) -> Candidate:
            found, form = frozenset(next(matches).tolist()), self._forms.of(expression)
            right, wrong = found & positives, found - positives
            counted = LearnedRule((0,) * len(terms_of(expression)), len(right), len(wrong), 0)
            confidence = confidences.get(form) or confidence_of(counted, len(positives))
            standing = (item.role == PINNED, item.value.confidence) if item else (False, 0)
            return Candidate(form, expression, confidence, right, wrong, *standing)

        standing = [measured(item.value.expression, item) for item in old]
        kept = choose(standing, list(map(measured, fresh)), self._rulings.implies)
        kept = at_most(kept, search_of(self._training.options, Search()).most)
        return [(rule.expression, LearnedRule((), len(rule.right), len(rule.wrong), rule.confidence)) for rule in kept]

    def _lines(self, category: int, rules: list[tuple[Expression, LearnedRule]]) -> list[Line]:
        """A rule keeps its figures unless new ones would tell a reader more."""
        old, lines = self._old_rules(category) if category in self._comparable else {}, []
        for expression, rule in rules:
            # A rule that matches none of its category's documents is from a name, and has no precision to show.
            kind = "catch-all" if expression == ANY_WORD else "" if rule.tp else "from its name"
            measures = measures_text(rule.tp, rule.fp * bool(rule.tp), bool(self._training.sample.model_labelled), kind)
            line = Line(expression, rule.confidence, measures)
            item = old.get(self._forms.of(expression)) if old else None
            if item and (found := MEASURES.match(item.comment)) and not _has_moved(item, line):
                line = Line(expression, item.value.confidence, found[0])
            lines.append(line)
        return lines

    def _weights(self) -> Weights | None:
        """A category keeps its weights outside the scope, and where its cues and its threshold are steady."""
        training, folder = self._training, self._folder
        weights, text = training.learned.weights, folder.texts.get(SCORER_FILE, "")
        if not weights:
            return None
        is_kept = ~np.isin(np.arange(len(weights.seen)), list(self._scope))
        may_stay = weights.is_rules_first and not training.options[MIN_PRECISION]
        may_stay &= training.learned.decision == folder.settings.decision
        may_stay &= folder.is_scorer_as_written
        if not ((may_stay and self._steady) or is_kept.any()):
            return weights
        old = parse_weights(text, folder.path / SCORER_FILE, training.sample.taxonomy)
        if not old.has_regions:
            old.regions[:] = weights.regions
        is_same = (old.seen == weights.seen) & ((old.shares > 0) == (weights.shares > 0))
        is_same &= np.abs(old.thresholds - weights.thresholds) < _THRESHOLD_STEP
        is_same &= old.regions[:, 1] > weights.regions[:, 1] - _THRESHOLD_STEP  # or "certain" would promise too much
        is_kept |= may_stay & is_same & np.isin(np.arange(len(is_kept)), list(self._steady))
        seen, table = np.where(is_kept, old.seen, weights.seen), np.where(is_kept[:, None], old.table, weights.table)
        return weights._replace(seen=seen, table=table)


def _has_moved(item: Item, line: Line) -> bool:
    old, new = MEASURES.match(item.comment), MEASURES.match(line.measures)
    if not (old and new) or bool(old["precision"]) != bool(new["precision"]) or old["model"] != new["model"]:
        return True
    supports = sorted((int(old["support"]), int(new["support"])))
    return (
        abs(item.value.confidence - line.confidence) >= _CONFIDENCE_STEP
        or supports[1] - supports[0] >= max(_SUPPORT_STEP, _SUPPORT_SHARE * supports[0])
        or abs(float(old["precision"] or 0) - float(new["precision"] or 0)) >= _PRECISION_STEP
    )
