"""Finds the matrix's terms for those that a rule file has."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from ...dsl.language.canonical import Forms
from ...dsl.language.syntax import ANY_WORD, And, Expression, Not, Or, Term, operands_of
from ...dsl.native.arrays import Array, row_of_each
from ...dsl.text.analysis import Analysis
from ...dsl.text.patterns import Patterns
from .terms import Terms


class Lookup:
    """Terms are compared by their stems."""

    def __init__(self, terms: Terms, analysis: Analysis) -> None:
        self._terms, self._analysis, self._forms = terms, analysis, Forms(analysis)
        self._number = dict(zip(analysis.stems(terms.forms), terms.stem_of.tolist(), strict=True))
        starts, forms = terms.vocabulary.spellings
        self._stems: Array = terms.stem_of[forms]
        self._owners = row_of_each(starts)
        self._others = {term: number for number, term in enumerate(terms.others, terms.learnable)}

    def stemmed(self, term: Term) -> int | None:
        """The stemmed word or phrase with the same words, whatever the term's field or exactness."""
        return self._by_stems.get(self._stems_of(Term(tuple(word.lstrip("=").casefold() for word in term.words))))

    def literals(self, rule: Expression) -> tuple[int, ...] | None:
        """The literals of a learned rule, or None if the matrix lacks one of its terms."""
        found = []
        for part in () if rule == ANY_WORD else operands_of(rule) if isinstance(rule, And) else [rule]:
            term = part.operand if isinstance(part, Not) else part
            if not isinstance(term, Term) or (number := self._same(term)) is None:
                return None
            found.append(~number if isinstance(part, Not) else number)
        return tuple(found)

    def overlapping(self, term: Term) -> list[int]:
        """The terms that hold a term, and the parts of words that fit it."""
        words = [term.words[0].lstrip("=").casefold()] if len(term.words) == 1 else []
        affixes = self._affixes.fitting(words, words)[1]
        return [*self.holding(term), *(self._terms.learnable + affixes).tolist()]

    @cached_property
    def _affixes(self) -> Patterns:
        return Patterns([term.words[0] for term in self._terms.others], self._analysis)

    def holding(self, term: Term) -> list[int]:
        """The term itself, and the phrases that it is a part of."""
        if term in self._others:
            return [self._others[term]]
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

    def _same(self, term: Term) -> int | None:
        return self._others[term] if term in self._others else self._by_stems.get(self._stems_of(term))

    @cached_property
    def _by_stems(self) -> dict[tuple[int, ...], int]:
        stems, starts = self._stems.tolist(), self._terms.vocabulary.spellings.starts[: self._terms.learnable + 1]
        return {tuple(stems[start:end]): term for term, (start, end) in enumerate(pairwise(starts.tolist()))}

    def _stems_of(self, term: Term) -> tuple[int, ...]:
        return tuple([-1 if term.field else self._number.get(self._forms[word], -1) for word in term.words])

    def _with_stem(self, stem: int) -> list[int]:
        return self._owners[self._stems == stem].tolist()


def _is_within(part: Sequence[int], whole: Sequence[int]) -> bool:
    return any(whole[start : start + len(part)] == part for start in range(len(whole)))
