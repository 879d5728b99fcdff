"""The terms that would best narrow or widen an expression."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from ...dsl.language.printer import NOTATIONS, expression_text, term_text
from ...dsl.language.syntax import (
    And,
    Expression,
    Not,
    Or,
    Term,
    asked_terms,
    joined,
    operands_of,
    terms_of,
    with_operands,
)
from ...dsl.native.arrays import Array
from ...dsl.text.words import is_pattern
from ..bench import Bench
from .terms import Sampled

_TRIED, _SHOWN = 15, 6
_STRIKING = 3  # standard deviations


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
        rows = (advice.row(term, joined(Or, [expression, term]), None)[1] for term in advice.best(matched, merits))
        return {"narrow": [], "widen": [], "related": [row for row in rows if row["matches"]][:_SHOWN]}
    right, wrong = truth.split(found, category)
    missed = np.setdiff1d(truth.members(category), right, assume_unique=True)
    rights, wrongs, misses = (Sampled(index, each) for each in (right, wrong, missed))
    # Among a few wrong matches, many a common word is shared by chance.
    usual = everyone.shares_of(wrongs.keys)
    is_striking = (wrongs.shares - usual) * len(wrong) > _STRIKING * np.sqrt(usual * (1 - usual) * len(wrong))
    spared = wrongs.shares * len(wrong) - 2 * rights.shares_of(wrongs.keys) * len(right)
    against = advice.best(wrongs, spared * is_striking) or advice.best(wrongs, spared)
    beside = advice.best(rights, (rights.shares - wrongs.shares_of(rights.keys)) * rights.shares * bool(len(wrong)))
    besides = advice.best(
        misses, _reach(misses, len(missed), everyone.shares_of(misses.keys) * len(index) - len(right))
    )
    narrower = [
        *_exact_forms(expression),
        *((t, joined(And, [expression, Not(t)])) for t in against),
        *((t, joined(And, [expression, t])) for t in beside[:5]),
    ]
    wider = [(term, joined(Or, [expression, term])) for term in besides]
    return {"narrow": advice.ranked(narrower, category), "widen": advice.ranked(wider, category), "related": []}


def starters(bench: Bench, category: int) -> list[dict[str, Any]]:
    """The terms that would best start a rule for a category's misses, each with what it adds to the present tags."""
    index, truth, tagged = bench.index, bench.now.truth, bench.now.tagged(category)
    missed, language = np.setdiff1d(truth.members(category), tagged), bench.compiled.rule_set.settings.language
    misses, rows = Sampled(index, missed), []
    holders = Sampled(index, np.arange(len(index))).shares_of(misses.keys) * len(index)
    for term in islice(misses.best(_reach(misses, len(missed), holders), language), 4 * _TRIED):
        right, wrong = map(len, truth.split(np.setdiff1d(index.matches(term), tagged), category))
        if not _recalls_one_text(term, right + wrong):
            rows.append({"term": term_text(term), "expression": term_text(term), "right": right, "wrong": wrong})
    return sorted(rows, key=lambda row: -(row["right"] ** 2) / (row["right"] + row["wrong"] + 2))[: 2 * _SHOWN]


def _exact_forms(expression: Expression) -> Iterator[tuple[Term, Expression]]:
    """The expression with one word made exact, for a stem that joins unrelated words such as "corn" and "Corning"."""

    def swapped(part: Expression, old: Term, new: Term) -> Expression:
        if isinstance(part, Term):
            return new if part == old else part
        return with_operands(part, [swapped(each, old, new) for each in operands_of(part)])

    for term in list(dict.fromkeys(asked_terms(expression)))[:_TRIED]:
        if len(term.words) == 1 and not term.gaps and not is_pattern(term.words[0]):
            yield (exact := term._replace(words=(f"={term.words[0]}",))), swapped(expression, term, exact)


def _recalls_one_text(term: Term, documents: int) -> bool:
    """A phrase that touches a single document is hardly ever met again."""
    return len(term.words) > 1 and documents == 1


def _reach(misses: Sampled, count: int, holders: Array) -> Array:
    """By term of the misses: how many of them it reaches, times about its precision."""
    gained = misses.shares * count
    return gained**2 / (np.maximum(holders, gained) + 2)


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
        """The best first. Of several that change the same number of right and of wrong matches, only one is shown."""
        rows = sorted(((*self.row(*each, category), each[0]) for each in tried), key=lambda each: -each[0])
        distinct = dict[tuple[int, int], dict[str, Any]]()
        for gain, row, term in rows:
            if gain > 0 and not _recalls_one_text(term, abs(row["matches"])):
                distinct.setdefault((row["right"], row["wrong"]), row)
        return list(distinct.values())[:_SHOWN]
