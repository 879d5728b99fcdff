"""From proposals to scores: a logistic regression on each proposed category's cues, rules and relatives.

It has two stages. The first gives a category a *belief*, from its own rules and cues. The second adds what the beliefs
and cues of other categories say. The trainer fits both on the features that this kernel reports.
"""

import math
from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, list_at
from ..native.intrinsics import prefetch, unsigned
from ..native.jit import inline, kernel
from .decisions import SINGLE, TOP_DOWN
from .evidence import Evidence
from .hierarchy import Walk, trace_lineage
from .proposals import CLAIM, CONFIDENCE, FREE_CUES, STRENGTHS, damped, logit
from .stack import Scores
from .weigh import Weigher

OWN_FEATURES = ("bias", "confidence", "more_rules", "length", "cues", "damped_cues")
FEATURES = (
    *OWN_FEATURES,
    *("inherited", "descendant", "damped_descendant", "descendants", "parent_cues", "grandparent_cues"),
    *("rivals", "damped_rivals", "claim"),
)
_OWN, _ALL = len(OWN_FEATURES), len(FEATURES)
_INHERITED, _PARENT, _RIVALS, _CLAIM = map(FEATURES.index, ("inherited", "parent_cues", "rivals", "claim"))

_SHORT = 20  # words; the length of a longer text can count against a category
_LEAST_CONFIDENCE = 0.01  # which a category without a rule of its own is scored with
_SLIGHT = 0.05  # a belief that gives half of what its damped form can

# The columns of what is known of a category within one document. The last four are about its descendants.
_KNOWN = 7
_LOGIT, _LABELS, _CUES, _BEST_BELIEF, _BEST_CLAIM, _ALL_BELIEFS, _ALL_LABELS = range(_KNOWN)


class GatedScratch(NamedTuple):
    row_of: Array  # int32, by proposed category: its place among the document's proposals
    known: Array  # float64, by that place
    features: Array  # float64: those of one category


def gated_scratch(categories: int) -> GatedScratch:
    return GatedScratch(np.zeros(categories, np.int32), np.zeros((categories, _KNOWN)), np.zeros(_ALL))


@kernel
def score_proposals(
    proposals: Evidence,
    lengths: Array,
    weigher: Weigher,
    seen: Array,
    shares: Array,
    decision: int,
    parents: Lists,
    scratch: GatedScratch,
    walk: Walk,
    tell: bool,
) -> tuple[Scores, Array]:
    """A score for each row of the proposals. With `tell`, also their features.

    A category that the scorer has not `seen` scores the confidence of its own best rule.
    """
    starts, categories, values = proposals
    row_of, known, features = scratch
    scores, told = np.empty(len(categories)), np.zeros((len(categories) if tell else 0, _ALL))
    for d in range(len(starts) - 1):
        labels = 0.0  # how many the document is expected to have
        length = math.log(max(1.0, lengths[d] / _SHORT))
        for place in range(starts[d + 1] - starts[d]):
            category = int(categories[unsigned(starts[d] + place)])
            row_of[unsigned(category)] = place
            for column in range(0, _ALL + 8, 8):  # a large taxonomy's weights are not in the processor's cache
                prefetch(weigher.weights, _ALL * category + column)
            prefetch(weigher.belief_weights, _OWN * category)
            prefetch(parents.items, parents.starts[unsigned(category)])
            for column in range(_KNOWN):
                known[place, column] = 0.0
        for row in range(starts[d], starts[d + 1]):
            category = int(categories[unsigned(row)])
            labels += _believe(category, values[unsigned(row)], length, weigher, seen, shares, parents, scratch, walk)
        for row in range(starts[d], starts[d + 1]):
            category, own = int(categories[unsigned(row)]), values[unsigned(row)]
            facts = known[unsigned(row - starts[d])]
            # Where one category must win, a parent that is a label itself may not win on its children's evidence.
            stands_alone = decision == SINGLE and shares[unsigned(category)] > 0
            if not seen[unsigned(category)] or (stands_alone and facts[_BEST_BELIEF] and not own[CONFIDENCE]):
                scores[unsigned(row)] = own[CONFIDENCE]
                continue
            _own_features(own, facts, length, features)
            _descendant_features(own, facts, 0.0 if stands_alone else 1.0, features)
            _ancestor_features(category, parents, scratch)
            _rival_features(category, labels, parents, scratch, walk)
            total = _dot(weigher.weights[unsigned(category)], features, _CLAIM)
            claim = max(own[CLAIM], facts[_BEST_CLAIM] * (decision == TOP_DOWN))
            features[_CLAIM] = _shortfall(total, claim, own[FREE_CUES])
            scores[unsigned(row)] = 1 / (1 + math.exp(-total - features[_CLAIM]))
            if tell:
                for i in range(_ALL):
                    told[row, i] = features[i]
    return Scores(starts, categories, scores), told


@inline
def _believe(
    category: int,
    own: Array,
    length: float,
    weigher: Weigher,
    seen: Array,
    shares: Array,
    parents: Lists,
    scratch: GatedScratch,
    walk: Walk,
) -> float:
    """Judge a category by its own rules and cues, and tell its ancestors. Returns the chance that it is a label."""
    known, row_of, belief = scratch.known, scratch.row_of, own[CONFIDENCE]
    place = unsigned(row_of[unsigned(category)])
    known[place, _CUES] = damped(own[FREE_CUES])
    if not belief:
        known[place, _LOGIT] = logit(_LEAST_CONFIDENCE)
        return 0.0
    known[place, _LOGIT] = logit(max(belief, _LEAST_CONFIDENCE))
    if belief < 1 and seen[unsigned(category)]:
        _own_features(own, known[place], length, scratch.features)
        total = _dot(weigher.belief_weights[unsigned(category)], scratch.features, _OWN)
        belief = 1 / (1 + math.exp(-total - _shortfall(total, own[CLAIM], own[FREE_CUES])))
    known[place, _LABELS] = labels = belief if own[CONFIDENCE] == 1 else belief * shares[unsigned(category)]
    start, stop = trace_lineage(category, parents, walk)
    for at in range(start + 1, stop):
        above = unsigned(row_of[unsigned(walk.lineages[unsigned(at)])])
        known[above, _BEST_BELIEF] = max(known[above, _BEST_BELIEF], belief)
        known[above, _BEST_CLAIM] = max(known[above, _BEST_CLAIM], own[CLAIM])
        known[above, _ALL_BELIEFS] += belief
        known[above, _ALL_LABELS] += labels
    return labels


@inline
def _shortfall(total: float, claim: float, cues: float) -> float:
    """What raises a log-odds to that of a rule's claim, less the cues if together they speak against it."""
    return max(0.0, logit(claim) + min(cues, 0.0) - total) if claim else 0.0


@inline
def _own_features(own: Array, known: Array, length: float, out: Array) -> None:
    out[0], out[1], out[2] = 1.0, known[_LOGIT], damped(own[STRENGTHS] - own[CONFIDENCE])
    out[3], out[4], out[5] = length, own[FREE_CUES], known[_CUES]


@inline
def _descendant_features(own: Array, known: Array, part: float, out: Array) -> None:
    best = part * known[_BEST_BELIEF]
    out[_INHERITED], out[_INHERITED + 1] = best > 0 and not own[CONFIDENCE], best
    out[_INHERITED + 2], out[_INHERITED + 3] = best / (best + _SLIGHT), damped(part * known[_ALL_BELIEFS])


@inline
def _ancestor_features(category: int, parents: Lists, scratch: GatedScratch) -> None:
    """The highest damped sums of cues of a parent and of a grandparent."""
    known, row_of, of_parent, of_grandparent = scratch.known, scratch.row_of, -np.inf, -np.inf
    for parent in list_at(parents, category):
        of_parent = max(of_parent, known[unsigned(row_of[unsigned(parent)]), _CUES])
        for grandparent in list_at(parents, parent):
            of_grandparent = max(of_grandparent, known[unsigned(row_of[unsigned(grandparent)]), _CUES])
    scratch.features[_PARENT] = of_parent if of_parent > -np.inf else 0.0
    scratch.features[_PARENT + 1] = of_grandparent if of_grandparent > -np.inf else 0.0


@inline
def _rival_features(category: int, labels: float, parents: Lists, scratch: GatedScratch, walk: Walk) -> None:
    """Rivals are the categories that are neither above nor below this one."""
    rivals = labels - scratch.known[unsigned(scratch.row_of[unsigned(category)]), _ALL_LABELS]
    start, stop = trace_lineage(category, parents, walk)
    for at in range(start, stop):
        rivals -= scratch.known[unsigned(scratch.row_of[unsigned(walk.lineages[unsigned(at)])]), _LABELS]
    rivals = rivals if rivals > 1e-9 else 0.0
    scratch.features[_RIVALS], scratch.features[_RIVALS + 1] = damped(rivals), rivals / (rivals + _SLIGHT)


@inline
def _dot(weights: Array, features: Array, count: int) -> float:
    even = odd = 0.0  # two sums do not wait for each other
    for i in range(0, count, 2):
        even, odd = even + weights[i] * features[i], odd + weights[i + 1] * features[i + 1]
    return even + odd
