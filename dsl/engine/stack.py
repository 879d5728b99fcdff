"""From evidence to scores: the stacked scorer.

Stage one turns a category's own rules and cues into a belief. Stage two is a logistic regression on
the same own features and on the beliefs of the category's relatives. The trainer fits its weights on
the features that this kernel reports.
"""

import math
from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, list_at, with_room
from ..native.intrinsics import unsigned
from ..native.jit import inline, kernel
from .evidence import BEST, CUES, TOTAL, Evidence
from .hierarchy import Hierarchy, Walk, is_forbidden, set_forbidden
from .scores import Scores, expit

OWN_FEATURES = ("bias", "rule", "confidence", "more_rules", "cues", "damped_cues")
RELATIVE_FEATURES = ("parent", "grandparent", "sibling", "child", "rivals")
FEATURES = OWN_FEATURES + RELATIVE_FEATURES
_OWN, _ALL = len(OWN_FEATURES), len(FEATURES)

LEAST_BELIEF = 0.003  # a weaker belief counts as none
_LEAST_LOG_ODDS = math.log(LEAST_BELIEF / (1 - LEAST_BELIEF))


class Scorer(NamedTuple):
    seen: Array  # uint8, by category: whether it has weights. If not, its score is its best rule's confidence.
    belief_weights: Array  # float64, by category and own feature
    weights: Array  # float64, by category and feature
    shares: Array  # float64, by category: the share of its documents that were labelled with it, not a descendant
    wakes: Lists  # by category: those that are scored when it has a belief, though they have none


class StackScratch(NamedTuple):
    """By category, and zero between documents. One more place stands for a parent of all roots."""

    is_scored: Array  # uint8
    row: Array  # int32: its row of evidence; never cleared, so it may be stale
    belief: Array  # float64
    best_child: Array  # float64: the highest belief among its children
    second_child: Array  # float64: the next highest
    scored: Array  # int32: not by category, but a list of them
    features: Array  # float64: those of one category


def stack_scratch(categories: int) -> StackScratch:
    size = categories + 1
    (row, scored), (belief, best_child, second_child) = np.zeros((2, size), np.int32), np.zeros((3, size))
    return StackScratch(np.zeros(size, np.uint8), row, belief, best_child, second_child, scored, np.zeros(_ALL))


@inline
def _own_features(values: Array, out: Array) -> None:
    best = values[BEST]
    out[0] = 1.0
    out[1] = out[2] = out[3] = 0.0
    if best:
        out[1] = 1.0
        out[2] = math.log((best + 0.01) / (1.01 - best))
        out[3] = math.log1p(values[TOTAL] - best)
    out[4] = values[CUES]
    out[5] = values[CUES] / (1 + 0.5 * abs(values[CUES]))  # labels are noisy, so even a wealth of cues proves little


@kernel
def own_features(values: Array) -> Array:
    """The features of stage one, for rows of evidence."""
    features = np.empty((len(values), _OWN))
    for row in range(len(values)):
        _own_features(values[row], features[row])
    return features


@inline
def _dot(weights: Array, features: Array, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += weights[i] * features[i]
    return total


@kernel
def stack(
    evidence: Evidence,
    never: Lists,
    scorer: Scorer,
    hierarchy: Hierarchy,
    scratch: StackScratch,
    walk: Walk,
    tell: bool,
) -> tuple[Scores, Array]:
    """Score the categories that have a belief and those that they wake. With `tell`, also give their features."""
    documents = len(evidence.starts) - 1
    starts = np.zeros(documents + 1, np.int64)
    categories, scores = np.empty(16 * documents, np.int32), np.empty(16 * documents)
    told, no_evidence = np.empty(0), np.zeros(evidence.values.shape[1])
    rows = 0
    for d in range(documents):
        believed = _believe(evidence, d, list_at(never, d), scorer, hierarchy, scratch, walk)
        count = _wake(believed, scorer, scratch)
        labels = 0.0  # how many the document is expected to have
        for category in scratch.scored[:believed]:
            labels += scorer.shares[unsigned(category)] * scratch.belief[unsigned(category)]
        if rows + count > len(scores):
            categories, scores = with_room(categories, rows + count), with_room(scores, rows + count)
        if tell:
            told = with_room(told, _ALL * (rows + count))
        for category in scratch.scored[:count]:
            belief = scratch.belief[unsigned(category)]
            categories[unsigned(rows)], scores[unsigned(rows)] = category, belief
            if scorer.seen[unsigned(category)]:
                row = scratch.row[unsigned(category)]
                has_row = evidence.starts[d] <= row < evidence.starts[d + 1] and evidence.categories[row] == category
                _own_features(evidence.values[row] if has_row else no_evidence, scratch.features)
                _relative_features(category, hierarchy.parents, scratch)
                others = max(0.0, labels - scorer.shares[unsigned(category)] * belief)
                scratch.features[_ALL - 1] = math.log(1 + 10 * others)
                log_odds = _dot(scorer.weights[unsigned(category)], scratch.features, _ALL)
                scores[unsigned(rows)] = expit(log_odds)
            if tell:
                for i in range(_ALL):
                    told[_ALL * rows + i] = scratch.features[i]
            rows += 1
        _forget(count, hierarchy.parents, scratch)
        starts[d + 1] = rows
    told_rows = rows if tell else 0
    return Scores(starts, categories[:rows], scores[:rows]), told[: _ALL * told_rows].reshape(told_rows, _ALL)


@inline
def _believe(
    evidence: Evidence, d: int, never: Array, scorer: Scorer, hierarchy: Hierarchy, scratch: StackScratch, walk: Walk
) -> int:
    count = 0
    set_forbidden(never, walk, True)
    for row in range(evidence.starts[d], evidence.starts[d + 1]):
        category, values = evidence.categories[unsigned(row)], evidence.values[unsigned(row)]
        belief, scratch.row[unsigned(category)] = values[BEST], row
        if scorer.seen[unsigned(category)]:
            _own_features(values, scratch.features)
            log_odds = _dot(scorer.belief_weights[unsigned(category)], scratch.features, _OWN)
            if log_odds < _LEAST_LOG_ODDS:
                continue
            belief = expit(log_odds)
        if belief == 0 or (len(never) and is_forbidden(category, hierarchy.parents, walk)):
            continue
        scratch.is_scored[unsigned(category)], scratch.belief[unsigned(category)] = 1, belief
        scratch.scored[unsigned(count)] = category
        count += 1
        parents = list_at(hierarchy.parents, category)
        if len(parents) == 0:
            _tell_parent(len(scratch.row) - 1, belief, scratch)
        for parent in parents:
            _tell_parent(parent, belief, scratch)
    set_forbidden(never, walk, False)
    return count


@inline
def _tell_parent(parent: int, belief: float, scratch: StackScratch) -> None:
    best = scratch.best_child[unsigned(parent)]
    scratch.best_child[unsigned(parent)] = max(best, belief)
    scratch.second_child[unsigned(parent)] = max(scratch.second_child[unsigned(parent)], min(best, belief))


@inline
def _wake(believed: int, scorer: Scorer, scratch: StackScratch) -> int:
    count = believed
    for i in range(believed):
        for category in list_at(scorer.wakes, scratch.scored[i]):
            if not scratch.is_scored[unsigned(category)]:
                scratch.is_scored[unsigned(category)] = 1
                scratch.scored[unsigned(count)] = category
                count += 1
    return count


@inline
def _best_sibling(parent: int, own: float, scratch: StackScratch) -> float:
    best = scratch.best_child[unsigned(parent)]
    return scratch.second_child[unsigned(parent)] if own == best else best


@inline
def _relative_features(category: int, parents: Lists, scratch: StackScratch) -> None:
    """The highest belief among each kind of relative."""
    own = scratch.belief[unsigned(category)]
    parent_belief = grandparent_belief = sibling_belief = 0.0
    if len(list_at(parents, category)) == 0:
        sibling_belief = _best_sibling(len(scratch.row) - 1, own, scratch)
    for parent in list_at(parents, category):
        parent_belief = max(parent_belief, scratch.belief[unsigned(parent)])
        sibling_belief = max(sibling_belief, _best_sibling(parent, own, scratch))
        for grandparent in list_at(parents, parent):
            grandparent_belief = max(grandparent_belief, scratch.belief[unsigned(grandparent)])
    out = scratch.features
    out[_OWN], out[_OWN + 1], out[_OWN + 2] = parent_belief, grandparent_belief, sibling_belief
    out[_OWN + 3] = scratch.best_child[unsigned(category)]


@inline
def _forget(count: int, parents: Lists, scratch: StackScratch) -> None:
    scratch.best_child[len(scratch.row) - 1] = scratch.second_child[len(scratch.row) - 1] = 0.0
    for category in scratch.scored[:count]:
        scratch.is_scored[unsigned(category)], scratch.belief[unsigned(category)] = 0, 0.0
        for parent in list_at(parents, category):
            scratch.best_child[unsigned(parent)] = scratch.second_child[unsigned(parent)] = 0.0
