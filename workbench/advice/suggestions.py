"""The terms that would best start, narrow or widen a rule, judged by what they do to the tags."""

from collections.abc import Iterator
from functools import partial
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
from ...dsl.tools.rewriting import comments_in
from ..bench import Bench
from ..editing.edits import Edit, code_of, read_rule
from ..editing.standing import Standing
from .effects import counts_of
from .terms import Sampled

Row = dict[str, Any]

_TRIED, _MEASURED, _SHOWN, _FIRST_CONFIDENCE = 15, 8, 5, 0.7
_STRIKING = 3  # standard deviations


def suggestions(bench: Bench, code: str, category: int | None, old: str | None = None) -> dict[str, list[Row]]:
    """The terms that would improve the tags, if the typed rule stood in the category in place of the old one.

    Samples of the documents propose them, and each is then tried on the whole corpus. Without labels, there are only
    related terms: those that the matching documents hold far more often than others do.
    """
    index, truth, advice = bench.index, bench.now.truth, _Advice(bench, code)
    expression, found, everyone = advice.rule.expression, advice.found, Sampled(index, np.arange(len(index)))
    if category is None or not len(truth.members(category)):
        matched = Sampled(index, found)
        merits = matched.shares * np.log(matched.shares / (everyone.shares_of(matched.keys) + 1 / 400))
        rows = (advice.row(term, joined(Or, [expression, term])) for term in advice.best(matched, merits))
        return {"narrow": [], "widen": [], "related": [row for row in rows if row["matches"]][:_SHOWN]}
    if advice.rule.never:
        return {"narrow": [], "widen": [], "related": []}
    typed = bench.now.after([Edit(bench.taxonomy.ids[category], old, code)])
    right, wrong = truth.split(np.intersect1d(found, tagged := typed.tagged(category)), category)
    missed = np.setdiff1d(truth.members(category), tagged, assume_unique=True)
    rights, wrongs, misses = (Sampled(index, each) for each in (right, wrong, missed))
    # Among a few wrong tags, many a common word is shared by chance.
    usual = everyone.shares_of(wrongs.keys)
    is_striking = (wrongs.shares - usual) * len(wrong) > _STRIKING * np.sqrt(usual * (1 - usual) * len(wrong))
    spared = wrongs.shares * len(wrong) - rights.shares_of(wrongs.keys) * len(right)
    against = advice.best(wrongs, spared * is_striking) or advice.best(wrongs, spared)
    beside = advice.best(rights, (rights.shares - wrongs.shares_of(rights.keys)) * rights.shares * bool(len(wrong)))
    holders = everyone.shares_of(misses.keys) * len(index) - len(right)
    narrower = [
        *_exact_forms(expression),
        *((t, joined(And, [expression, Not(t)])) for t in against),
        *((t, joined(And, [expression, t])) for t in beside[:5]),
    ]
    reaching = advice.best(misses, _reach(misses, len(missed), holders))
    wider = [(term, joined(Or, [expression, term])) for term in reaching]
    narrow, widen = ([advice.row(*each) for each in tried] for tried in (narrower if len(wrong) else [], wider))
    ranked = partial(_ranked, bench, typed, category, code)
    return {"narrow": ranked(narrow), "widen": ranked(widen), "related": []}


def starters(bench: Bench, category: int) -> list[Row]:
    """The terms that would best start a rule for a category's misses."""
    index, truth, tagged = bench.index, bench.now.truth, bench.now.tagged(category)
    missed, settings = np.setdiff1d(truth.members(category), tagged), bench.compiled.rule_set.settings
    misses, rows = Sampled(index, missed), list[Row]()
    holders = Sampled(index, np.arange(len(index))).shares_of(misses.keys) * len(index)
    for term in islice(misses.best(_reach(misses, len(missed), holders), settings.language), 2 * _TRIED):
        text = f"({term_text(term)})"
        rows.append({"term": term_text(term), "expression": text, "code": f"{text} @{_FIRST_CONFIDENCE}"})
    return _ranked(bench, bench.now, category, None, rows)


def _ranked(bench: Bench, before: Standing, category: int, old: str | None, rows: list[Row]) -> list[Row]:
    """Those that raise the category's F1 and make no more documents worse than better, the best first.

    Each gains the right and the wrong tags that it adds to the category. Of several with one effect, the first stays;
    and no phrase follows one of its own words.
    """
    truth, tagged = before.truth, before.tagged(category)
    size, (right, wrong) = len(truth.members(category)), map(len, truth.split(tagged, category))
    matches = bench.index.matches(bench.rule(old).expression) if old else tagged[:0]

    def gain(more_right: int, more_wrong: int) -> float:
        return (right + more_right) / (size + right + wrong + more_right + more_wrong) - right / (size + right + wrong)

    def hoped(row: Row) -> float:
        """The gain if the tag went with the matches."""
        found = bench.index.matches(bench.rule(row["code"]).expression)
        come = np.setdiff1d(np.setdiff1d(found, matches), tagged)
        gone = np.intersect1d(np.setdiff1d(matches, found), tagged)
        if " " in row["term"] and len(np.setxor1d(found, matches)) == 1:  # such a phrase is hardly ever met again
            return -1
        (won, added), (lost, spared) = (map(len, truth.split(each, category)) for each in (come, gone))
        return gain(won - lost, added - spared)

    distinct = dict[tuple[int, ...], tuple[float, Row]]()
    for hope, row in sorted(((hoped(row), row) for row in rows), key=lambda pair: -pair[0])[:_MEASURED]:
        if hope > -1:
            effect = before.effect_of(before.version.edited([Edit(bench.taxonomy.ids[category], old, row["code"])]))
            own = int(effect.right[category]), int(effect.wrong[category])
            if gain(*own) > 0 and len(effect.better) >= len(effect.worse):
                row |= counts_of(effect) | {"right": own[0], "wrong": own[1]}
                distinct.setdefault((*own, row["mends"], row["harms"]), (gain(*own), row))
    rows = [row for _, row in sorted(distinct.values(), key=lambda pair: -pair[0])]
    words = [set(row["term"].replace('"', "").split()) for row in rows]
    return [row for i, row in enumerate(rows) if not any(each < words[i] for each in words[:i])][:_SHOWN]


def _exact_forms(expression: Expression) -> Iterator[tuple[Term, Expression]]:
    """The expression with one word made exact, for a stem that joins unrelated words such as "corn" and "Corning"."""

    def swapped(part: Expression, old: Term, new: Term) -> Expression:
        if isinstance(part, Term):
            return new if part == old else part
        return with_operands(part, [swapped(each, old, new) for each in operands_of(part)])

    for term in list(dict.fromkeys(asked_terms(expression)))[:_TRIED]:
        if len(term.words) == 1 and not term.gaps and not is_pattern(term.words[0]):
            yield (exact := term._replace(words=(f"={term.words[0]}",))), swapped(expression, term, exact)


def _reach(misses: Sampled, count: int, holders: Array) -> Array:
    """By term of the misses: how many of them it reaches, times about its precision."""
    gained = misses.shares * count
    return gained**2 / (np.maximum(holders, gained) + 2)


class _Advice:
    """`rule` is the typed one, with the names of its lists."""

    def __init__(self, bench: Bench, code: str) -> None:
        self._bench, self._settings, self._comments = bench, bench.compiled.rule_set.settings, comments_in(code)
        self.rule, filled = read_rule(code, self._settings.language), bench.rule(code).expression
        self.found, self._own = bench.index.matches(filled), {self._stems(term) for term in terms_of(filled)}

    def _stems(self, term: Term) -> tuple[str, ...]:
        return tuple(self._settings.analysis.term_forms(list(term.words)))

    def best(self, sampled: Sampled, merits: Array) -> list[Term]:
        terms = sampled.best(merits, self._settings.language)
        return list(islice((term for term in terms if self._stems(term) not in self._own), _TRIED))

    def row(self, term: Term, expression: Expression) -> Row:
        """`code` is the typed rule with this expression. Its confidence and its comments stay."""
        notation = NOTATIONS[self._settings.notation]
        sign = notation.not_ if isinstance(expression, And) and expression.operands[-1] == Not(term) else ""
        text = expression_text(expression, notation)
        code = "  ".join([code_of(self.rule._replace(text=text)), *self._comments])
        matches = len(self._bench.index.matches(self._bench.rule(code).expression)) - len(self.found)
        return {"term": sign + term_text(term), "expression": text, "code": code, "matches": matches}
