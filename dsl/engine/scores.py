"""What all scorers share: the form of their weights and scores, and the curves that they apply."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, starts_of
from ..native.jit import inline
from .hierarchy import Walk


class Scores(NamedTuple):
    """Document d has the rows `starts[d] : starts[d + 1]`."""

    starts: Array  # int64
    categories: Array  # int32
    scores: Array  # float64


def joined_scores(parts: Sequence[Any]) -> Scores:
    """The Scores, or the Tags, of one slice of documents after another."""
    empty = Scores(np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0))
    counts, categories, scores = zip(*((np.diff(each[0]), *each[1:3]) for each in (empty, *parts)), strict=True)
    return Scores(starts_of(np.concatenate(counts)), np.concatenate(categories), np.concatenate(scores))


class Weigher(NamedTuple):
    """By category; or empty, where the rule set has no scorer of this kind."""

    belief_weights: Array  # float64, with a column for each own feature
    weights: Array  # float64, with a column for each feature


class Weighing(NamedTuple):
    """What a scorer of proposals reads. A category that it has not `seen` scores the confidence of its best rule."""

    weigher: Weigher
    seen: Array  # uint8, by category
    shares: Array  # float64, by category: the share of its documents that were labelled with it, not a descendant
    decision: int
    parents: Lists
    walk: Walk


@inline
def logit(chance: float) -> float:
    bounded = min(max(chance, 1e-6), 0.999)
    return math.log(bounded / (1 - bounded))


@inline
def damped(total: float) -> float:
    """Labels are noisy, so even a wealth of evidence proves little."""
    return total / (1 + 0.5 * abs(total))


@inline
def expit(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


@inline
def dot(weights: Array, features: Array, count: int) -> float:
    """The product of the first `count` items, which is an even number."""
    even = odd = 0.0  # two sums do not wait for each other
    for i in range(0, count, 2):
        even, odd = even + weights[i] * features[i], odd + weights[i + 1] * features[i + 1]
    return even + odd
