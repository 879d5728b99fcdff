"""The terms that would best narrow or widen an expression."""

from itertools import islice
from typing import Any

import numpy as np

from ...dsl.language.printer import NOTATIONS, expression_text, term_text
from ...dsl.language.syntax import And, Expression, Not, Or, Term, joined, terms_of
from ...dsl.native.arrays import Array
from ..bench import Bench
from .terms import Sampled

_TRIED, _SHOWN = 15, 6


def suggestions(bench: Bench, expression: Expression, category: int | None) -> dict[str, list[dict[str, Any]]]:
    """Each has a term, the expression with it, and how many documents that gains or loses: right and wrong ones.

    Samples of the documents propose the terms, and each is then measured on the whole corpus. Without labels, there
    are only related terms: those that the matching documents hold far more often than others do.
    """
    index, truth, found = bench.index, bench.now.truth, bench.index.matches(expression)
    advice, everyone = _Advice(bench, expression, found), Sampled(index, np.arange(len(index)))
    if category is None or not len(truth.members(category)):
        matched = Sampled(index, found)
        merits = matched.shares * np.log(matched.shares / (everyone.shares_of(matched.keys) + 1 / 400))
        related = [(term, joined(Or, [expression, term])) for term in advice.best(matched, merits)[:_SHOWN]]
        return {"narrow": [], "widen": [], "related": [advice.row(*each, None)[1] for each in related]}
    right, wrong = truth.split(found, category)
    missed = np.setdiff1d(truth.members(category), right, assume_unique=True)
    rights, wrongs, misses = (Sampled(index, each) for each in (right, wrong, missed))
    against = advice.best(wrongs, wrongs.shares * len(wrong) - 2 * rights.shares_of(wrongs.keys) * len(right))
    beside = advice.best(rights, (rights.shares - wrongs.shares_of(rights.keys)) * rights.shares * bool(len(wrong)))
    elsewhere = np.maximum(everyone.shares_of(misses.keys) * len(index) - len(right), 0)
    gained = misses.shares * len(missed)
    besides = advice.best(misses, gained**2 / (np.maximum(elsewhere, gained) + 2))
    narrower = [
        *((t, joined(And, [expression, Not(t)])) for t in against),
        *((t, joined(And, [expression, t])) for t in beside[:5]),
    ]
    wider = [(term, joined(Or, [expression, term])) for term in besides]
    return {"narrow": advice.ranked(narrower, category), "widen": advice.ranked(wider, category), "related": []}


class _Advice:
    def __init__(self, bench: Bench, expression: Expression, found: Array) -> None:
        self._bench, self._found, self._settings = bench, found, bench.compiled.rule_set.settings
        self._own = {self._stems(term) for term in terms_of(expression)}

    def _stems(self, term: Term) -> tuple[str, ...]:
        return tuple(self._settings.analysis.term_forms(list(term.words)))

    def best(self, sampled: Sampled, merits: Array) -> list[Term]:
        terms = sampled.best(merits, self._settings.language)
        return list(islice((term for term in terms if self._stems(term) not in self._own), _TRIED))

    def row(self, term: Term, expression: Expression, category: int | None) -> tuple[float, dict[str, Any]]:
        """A suggestion, after what it adds to the expression's F1."""
        found, notation = self._bench.index.matches(expression), NOTATIONS[self._settings.notation]
        sign = notation.not_ if isinstance(expression, And) and expression.operands[-1] == Not(term) else ""
        row = {"term": sign + term_text(term), "expression": expression_text(expression, notation)}
        if category is None:
            return 0, row | {"matches": len(found) - len(self._found)}
        truth = self._bench.now.truth
        (tp, fp), (old_tp, old_fp) = (map(len, truth.split(each, category)) for each in (found, self._found))
        size = len(truth.members(category))
        gain = 2 * tp / (tp + fp + size) - 2 * old_tp / (old_tp + old_fp + size)
        counts = {"matches": len(found) - len(self._found), "right": tp - old_tp, "wrong": fp - old_fp}
        return gain * (1 - 0.01 * len(term.words)), row | counts

    def ranked(self, tried: list[tuple[Term, Expression]], category: int) -> list[dict[str, Any]]:
        rows = sorted((self.row(*each, category) for each in tried), key=lambda pair: -pair[0])
        return [row for gain, row in rows[:_SHOWN] if gain > 0]
