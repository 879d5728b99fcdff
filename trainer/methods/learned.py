"""What a method hands to the writer."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...dsl.arrays import Array
from ...dsl.folder.neighbours import Neighbours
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


def rules_of_json(rules: list[Any]) -> list[LearnedRule]:
    return [LearnedRule(tuple(literals), *rest) for literals, *rest in rules]


class LearnedCues(NamedTuple):
    terms: Array  # int32
    weights: Array  # float64
    offset: float  # with this added, their sum is 1 at the boundary that they were fitted for


def cues_of_json(cues: list[Any]) -> LearnedCues:
    return LearnedCues(np.array(cues[0], np.int32), np.array(cues[1], np.float64), cues[2])


Confidence = Callable[[LearnedRule, int], float]
"""From a rule's counts and its category's number of documents."""


class Learned(NamedTuple):
    """Its lists are by category."""

    rules: Sequence[list[LearnedRule]]
    confidence: Confidence
    cues: Sequence[LearnedCues] = ()
    weights: Weights | None = None
    decision: str = "flat"
    beta: float | None = None
    neighbours: Neighbours | None = None


def written_confidence(confidence: float) -> float:
    """Two decimals, and never certain."""
    return min(max(round(confidence, 2), 0.01), 0.99)
