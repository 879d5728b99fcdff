"""Puts what people have written into the form in which learners can work around it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..dsl.arrays import Array, lists_of, row_of_each, starts_of
from ..dsl.language.canonical import stems_of
from ..dsl.language.syntax import And, Cue, Expression, Not, Or, Rule, Term, operands_of
from ..dsl.probe import matching_documents
from ..dsl.text.analysis import Analysis
from ..dsl.text.texts import Content
from .learners.boollear import Bars
from .matrix.rows import with_columns
from .matrix.terms import Terms
from .methods.learned import LearnedRule, written_confidence
from .methods.sample import Guide, Sample
from .running.workers import Workers


class Guidance(NamedTuple):
    """Each entry starts with a category's id. Lists have been filled in."""

    rules: list[tuple[str, Rule, bool]]
    """With whether its confidence is to be measured."""
    cues: list[tuple[str, Cue]]
    rejections: list[tuple[str, Expression]]
    bans: list[tuple[str, Term]]

    def __bool__(self) -> bool:
        return any(map(len, self))


def guided(
    sample: Sample, texts: Iterable[Content], guidance: Guidance, analysis: Analysis, workers: Workers
) -> tuple[Sample, dict[int, LearnedRule]]:
    """The sample with guides; and, by their places, the measures of the rules that asked for them."""
    number, first = sample.taxonomy.number, len(sample.terms)
    expressions = [*(rule.expression for _, rule, _ in guidance.rules), *(cue.term for _, cue in guidance.cues)]
    matches = matching_documents(expressions, texts, analysis)
    parts: dict[int, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    measured = {}
    for i, (category, rule, is_measured) in enumerate(guidance.rules):
        tp = int(np.isin(matches[i], sample.positives(number[category])).sum())
        counted = LearnedRule((first + i,), tp, len(matches[i]) - tp, rule.confidence or 0)
        if is_measured and len(matches[i]):  # no search chose this rule, so its matches are a fair sample
            counted = measured[i] = counted._replace(confidence=written_confidence((tp + 0.5) / (len(matches[i]) + 1)))
        if rule.confidence:
            parts[number[category]]["rules"].append(counted)
        for each in sample.taxonomy.with_descendants(number[category]) if rule.never else [number[category]]:
            parts[each]["covering"].append(first + i)
    for i, (category, cue) in enumerate(guidance.cues, first + len(guidance.rules)):
        parts[number[category]]["cues"].append((i, cue.weight))
    finder = _Finder(sample.terms, analysis)
    for category, cue in guidance.cues:  # a person's weight takes the place of a learned one
        same = (each for each in finder.holding(cue.term) if len(sample.terms.stems(each)) == len(cue.term.words))
        parts[number[category]]["banned"] += same
    for category, term in guidance.bans:
        parts[number[category]]["banned"] += finder.holding(term)
    for category, expression in guidance.rejections:
        for each in expression.operands if isinstance(expression, Or) else [expression]:
            parts[number[category]]["bars"].append(finder.implying(each))
    guides = {category: _guide(part) for category, part in parts.items()}
    terms = sample.terms.with_columns(len(matches))
    matrix = with_columns(sample.matrix, lists_of(matches), first, workers) if matches else sample.matrix
    return replace(sample, terms=terms, matrix=matrix, guides=guides), measured


def _guide(part: dict[str, list]) -> Guide:
    bars = Bars(starts_of(np.array(list(map(len, part["bars"])), np.int64)), lists_of(sum(part["bars"], [])))  # noqa: RUF017
    return Guide(part["covering"], part["rules"], part["cues"], bars, np.array(part["banned"], np.int32))


class _Finder:
    """Finds terms of the matrix by their stems."""

    def __init__(self, terms: Terms, analysis: Analysis) -> None:
        self._terms, self._analysis = terms, analysis
        self._number = dict(zip(analysis.stems(terms.forms), terms.stem_of.tolist(), strict=True))
        starts, forms = terms.vocabulary.spellings
        self._stems: Array = terms.stem_of[forms]
        self._owners = row_of_each(starts)

    def holding(self, term: Term) -> list[int]:
        """The term itself, and the phrases that it is a part of."""
        stems = self._stems_of(term)
        return [each for each in self._with_stem(stems[0]) if _is_within(stems, self._terms.stems(each))]

    def implying(self, rule: Expression) -> list[list[int]]:
        """For each part of a conjunction, the literals that imply it."""
        parts = []
        for part in operands_of(rule) if isinstance(rule, And) else [rule]:
            if isinstance(part, Not) and isinstance(part.operand, Term):
                stems = self._stems_of(part.operand)
                near = {each for stem in stems for each in self._with_stem(stem)}
                parts.append([~each for each in sorted(near) if _is_within(self._terms.stems(each), stems)])
            else:
                alternatives = operands_of(part) if isinstance(part, Or) else [part]
                parts.append([found for each in alternatives if isinstance(each, Term) for found in self.holding(each)])
        return parts

    def _stems_of(self, term: Term) -> tuple[int, ...]:
        stems = stems_of([term], self._analysis)
        return tuple(-1 if term.field else self._number.get(stems[word], -1) for word in term.words)

    def _with_stem(self, stem: int) -> list[int]:
        return self._owners[self._stems == stem].tolist()


def _is_within(part: Sequence[int], whole: Sequence[int]) -> bool:
    return any(whole[start : start + len(part)] == part for start in range(len(whole)))
