"""What the steps of a training hand to each other: rules, cues, and all that a method learned."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..dsl.folder.neighbours import Neighbours
from ..dsl.folder.record import Baseline
from ..dsl.folder.weights import Weights
from ..dsl.language.syntax import ANY_WORD, And, Expression, Not, Term, joined
from ..dsl.native.arrays import Array, Lists, lists_of

LOYALTY = 2.0
"""A rule that a folder has stays with so much less worth than it needed, and a newcomer needs so much more."""

Literals = tuple[int, ...]
"""A conjunction: a term's number for its presence, and the complement for its absence. An empty one is a catch-all."""


class LearnedRule(NamedTuple):
    literals: Literals
    tp: int
    fp: int
    """What the rule matches by itself, among the documents that it was learned from."""
    confidence: float
    worth: float = 1.0
    """How much evidence it carries, in multiples of the least that earns a rule its line."""

    def expression(self, term_of: Callable[[int], Term]) -> Expression:
        ordered = sorted(self.literals, key=lambda literal: literal < 0)
        operands: list[Expression] = [term_of(each) if each >= 0 else Not(term_of(~each)) for each in ordered]
        return joined(And, operands) if operands else ANY_WORD


def rules_of_json(rules: list[Any]) -> list[LearnedRule]:
    return [LearnedRule(tuple(literals), *rest) for literals, *rest in rules]


class LearnedCues(NamedTuple):
    terms: Array  # int32
    weights: Array  # float64
    offset: float  # with this added, their sum is 1 at the boundary that they were fitted for


NO_CUES = LearnedCues(np.zeros(0, np.int32), np.zeros(0), 0.0)


def cues_of_json(cues: list[Any]) -> LearnedCues:
    return LearnedCues(np.array(cues[0], np.int32), np.array(cues[1], np.float64), cues[2])


Confidence = Callable[[LearnedRule, int], float]
"""From a rule's counts and its category's number of documents."""


class HeldOut(NamedTuple):
    """How the held-out documents that people labelled were tagged."""

    documents: int = 0
    micro_f1: float = 0
    macro_f1: float = 0


class Learned(NamedTuple):
    """All that a method learned. The lists are by category."""

    rules: Sequence[list[LearnedRule]]
    confidence: Confidence | None
    """What the writer judges a folder's learned rules by; None where the method has chosen among them itself."""
    cues: Sequence[LearnedCues] = ()
    weights: Weights | None = None
    decision: str = "flat"
    beta: float | None = None
    neighbours: Neighbours | None = None
    trials: Sequence[Any] = ()
    """For each split, the Trial of what its fitted part gave, with that part's weights."""
    real: HeldOut = HeldOut()
    baseline: Baseline | None = None
    reserves: Sequence[list[LearnedRule]] = ()
    """Rules that nearly earned their lines. A folder that has one keeps it."""
    note: str = ""
    """What a person should know of the second level."""


def written_confidence(confidence: float) -> float:
    """Two decimals, and never certain."""
    return min(max(round(confidence, 2), 0.01), 0.99)


class Bars(NamedTuple):
    """Bar b forbids the rules that have a literal from each of the lists `starts[b] : starts[b + 1]`."""

    starts: Array
    literals: Lists


NO_BARS = Bars(np.zeros(1, np.int64), lists_of([]))
