"""What a method hands to the writer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...dsl.arrays import Array
from ...dsl.folder.weights import Weights
from ...dsl.language.syntax import And, Expression, Not
from ..matrix.terms import Terms


class LearnedRule(NamedTuple):
    literals: tuple[int, ...]
    """A term's number for its presence, and the complement for its absence."""
    tp: int
    fp: int
    """What the rule matches by itself, among the documents that it was learned from."""
    confidence: float
    is_name: bool = False

    def expression(self, terms: Terms) -> Expression:
        ordered = sorted(self.literals, key=lambda literal: literal < 0)
        operands = [terms[literal] if literal >= 0 else Not(terms[~literal]) for literal in ordered]
        return And(tuple(operands)) if len(operands) > 1 else operands[0]


class LearnedCues(NamedTuple):
    terms: Array  # int32
    weights: Array  # float64
    offset: float  # with this added, their sum is 1 at the boundary that they were fitted for


Confidence = Callable[[LearnedRule, int], float]
"""From a rule's counts and its category's number of documents."""


class Learned(NamedTuple):
    """Its lists are by category."""

    rules: Sequence[list[LearnedRule]]
    confidence: Confidence
    cues: Sequence[LearnedCues] = ()
    weights: Weights | None = None
    decision: str = "flat"


def written_confidence(confidence: float) -> float:
    """Two decimals, and never certain."""
    return min(max(round(confidence, 2), 0.01), 0.99)
