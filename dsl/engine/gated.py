"""From proposals to scores: a logistic regression on each proposed category's cues, rules and relatives.

It has two stages. The first gives a category a *belief*, from its own rules and cues. The second adds what the beliefs
and cues of other categories say. The trainer fits both on the features that this kernel reports.
"""

import math
from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, list_at
from ..native.intrinsics import part_of, prefetch, unsigned
from ..native.jit import inline, kernel
from .decisions import SINGLE, TOP_DOWN
from .evidence import Evidence
from .hierarchy import Walk, trace_lineage
from .proposals import CLAIM, CONFIDENCE, FREE_CUES, STRENGTHS
from .scores import Scores, Weigher, Weighing, damped, dot, expit, logit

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

# The columns of what is known of a category within one document: of itself, of its descendants, and of its ancestors.
_KNOWN = 8
_LOGIT, _BEST_BELIEF, _BEST_CLAIM, _ALL_BELIEFS, _RELATED_LABELS, _PARENT_CUES, _GRANDPARENT_CUES, _ = range(_KNOWN)
_LEAST_LOGIT = math.log(_LEAST_CONFIDENCE / (1 - _LEAST_CONFIDENCE))


class GatedScratch(NamedTuple):
    # By proposed category:
    row_of: Array  # int32: its place among the document's proposals
    cues: Array  # float64: the damped sum of its cues
    labels: Array  # float64: the chance that it is a label
    # By that place:
    known: Array  # float64
    ruled: Array  # int32: not by place, but a list of those with a rule of their own
    features: Array  # float64: those of one category


def gated_scratch(categories: int) -> GatedScratch:
    (row_of, ruled), (cues, labels) = np.zeros((2, categories + 1), np.int32), np.zeros((2, categories))
    return GatedScratch(row_of, cues, labels, np.zeros((categories, _KNOWN)), ruled, np.zeros(_ALL))


@kernel
def score_proposals(
    proposals: Evidence, lengths: Array, tables: Weighing, scratch: GatedScratch, tell: bool
) -> tuple[Scores, Array]:
    """A score for each row of the proposals. With `tell`, also their features."""
    weigher, seen, shares, decision, parents, walk = tables
    starts, categories, values = proposals
    known, features = scratch.known, scratch.features
    scores, told = np.empty(len(categories)), np.zeros((len(categories) if tell else 0, _ALL))
    for d in range(len(starts) - 1):
        first, length = starts[d], math.log(max(1.0, lengths[d] / _SHORT))
        proposed, labels = part_of(categories, first, starts[d + 1]), 0.0  # how many the document is expected to have
        for place in part_of(scratch.ruled, 0, _start(proposed, values, first, weigher, parents, scratch, walk)):
            category, own = int(proposed[unsigned(place)]), values[unsigned(first + place)]
            labels += _believe(category, own, length, tables, scratch)
        _ask_ancestors(proposed, parents, scratch, walk)
        for place in range(len(proposed)):
            category, own, facts = unsigned(proposed[place]), values[unsigned(first + place)], known[place]
            # Where one category must win, a parent that is a label itself may not win on its children's evidence.
            stands_alone = (decision == SINGLE) & (shares[category] > 0)
            if (seen[category] == 0) | (stands_alone & (facts[_BEST_BELIEF] > 0) & (own[CONFIDENCE] == 0)):
                scores[unsigned(first + place)] = own[CONFIDENCE]
                continue
            _own_features(own, facts[_LOGIT], scratch.cues[category], length, features)
            _relative_features(own, facts, 1.0 - stands_alone, labels, features)
            total = dot(weigher.weights[category], features, _CLAIM)
            claim = max(own[CLAIM], facts[_BEST_CLAIM] * (decision == TOP_DOWN))
            features[_CLAIM] = _shortfall(total, claim, own[FREE_CUES])
            scores[unsigned(first + place)] = expit(total + features[_CLAIM])
            if tell:
                for i in range(_ALL):
                    told[first + place, i] = features[i]
    return Scores(starts, categories, scores), told


@inline
def _start(
    proposed: Array, values: Array, first: int, weigher: Weigher, parents: Lists, scratch: GatedScratch, walk: Walk
) -> int:
    """Clear what is known of one document's proposals. Returns how many have a rule of their own."""
    ruled = 0
    for place in range(len(proposed)):
        category, row = int(proposed[place]), unsigned(first + place)
        for column in range(0, _ALL + 8, 8):  # a large taxonomy's weights are not in the processor's cache
            prefetch(weigher.weights, _ALL * category + column)
        prefetch(weigher.belief_weights, _OWN * category * (values[row, CONFIDENCE] > 0))
        prefetch(parents.items, parents.starts[unsigned(category)])
        prefetch(walk.lineages, walk.bounds[unsigned(category), 0])
        scratch.row_of[unsigned(category)], scratch.labels[unsigned(category)] = place, 0.0
        scratch.cues[unsigned(category)] = damped(values[row, FREE_CUES])
        for column in range(_KNOWN):
            scratch.known[place, column] = _LEAST_LOGIT if column == _LOGIT else 0.0
        scratch.ruled[unsigned(ruled)] = place
        ruled += values[row, CONFIDENCE] > 0
    return ruled


@inline
def _believe(category: int, own: Array, length: float, tables: Weighing, scratch: GatedScratch) -> float:
    """Judge a category by its own rules and cues, and tell its ancestors. Returns the chance that it is a label."""
    weigher, seen, shares, _, parents, walk = tables
    known, row_of, belief, own_place = scratch.known, scratch.row_of, own[CONFIDENCE], unsigned(category)
    known[unsigned(row_of[own_place]), _LOGIT] = stated = logit(max(belief, _LEAST_CONFIDENCE))
    if belief < 1 and seen[own_place]:
        _own_features(own, stated, scratch.cues[own_place], length, scratch.features)
        total = dot(weigher.belief_weights[own_place], scratch.features, _OWN)
        belief = expit(total + _shortfall(total, own[CLAIM], own[FREE_CUES]))
    scratch.labels[own_place] = labels = belief if own[CONFIDENCE] == 1 else belief * shares[own_place]
    start, stop = trace_lineage(category, parents, walk)
    for at in range(start + 1, stop):
        above = unsigned(row_of[unsigned(walk.lineages[unsigned(at)])])
        known[above, _BEST_BELIEF] = max(known[above, _BEST_BELIEF], belief)
        known[above, _BEST_CLAIM] = max(known[above, _BEST_CLAIM], own[CLAIM])
        known[above, _ALL_BELIEFS] += belief
        known[above, _RELATED_LABELS] += labels
    return labels


@inline
def _ask_ancestors(proposed: Array, parents: Lists, scratch: GatedScratch, walk: Walk) -> None:
    """Note the highest damped sums of cues of a parent and of a grandparent, and add the labels of each lineage."""
    known, cues = scratch.known, scratch.cues
    for place in range(len(proposed)):
        start, stop = trace_lineage(int(proposed[place]), parents, walk)
        labels, of_parent = 0.0, -np.inf
        for at in range(start, stop):
            labels += scratch.labels[unsigned(walk.lineages[unsigned(at)])]
        for parent in list_at(parents, proposed[place]):
            of_parent = max(of_parent, cues[unsigned(parent)])
        known[place, _PARENT_CUES] = of_parent
        known[place, _RELATED_LABELS] += labels
    for place in range(len(proposed)):
        of_grandparent = -np.inf
        for parent in list_at(parents, proposed[place]):
            of_grandparent = max(of_grandparent, known[unsigned(scratch.row_of[unsigned(parent)]), _PARENT_CUES])
        known[place, _GRANDPARENT_CUES] = of_grandparent


@inline
def _shortfall(total: float, claim: float, cues: float) -> float:
    """What raises a log-odds to that of a rule's claim, less the cues if together they speak against it."""
    return max(0.0, logit(claim) + min(cues, 0.0) - total) if claim else 0.0


@inline
def _own_features(own: Array, stated: float, cues: float, length: float, out: Array) -> None:
    out[0], out[1], out[2] = 1.0, stated, damped(own[STRENGTHS] - own[CONFIDENCE])
    out[3], out[4], out[5] = length, own[FREE_CUES], cues


@inline
def _relative_features(own: Array, known: Array, part: float, labels: float, out: Array) -> None:
    """Descendants count with this `part`. Rivals are the categories that are neither above nor below this one."""
    best, rivals = part * known[_BEST_BELIEF], labels - known[_RELATED_LABELS]
    out[_INHERITED], out[_INHERITED + 1] = (best > 0) & (own[CONFIDENCE] == 0), best
    out[_INHERITED + 2], out[_INHERITED + 3] = best / (best + _SLIGHT), damped(part * known[_ALL_BELIEFS])
    out[_PARENT] = known[_PARENT_CUES] if known[_PARENT_CUES] > -np.inf else 0.0
    out[_PARENT + 1] = known[_GRANDPARENT_CUES] if known[_GRANDPARENT_CUES] > -np.inf else 0.0
    rivals = rivals if rivals > 1e-9 else 0.0
    out[_RIVALS], out[_RIVALS + 1] = damped(rivals), rivals / (rivals + _SLIGHT)
