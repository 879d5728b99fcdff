"""From proposals to scores: the rules-first scorer, which only stored folders have.

A category's log-odds starts from the confidence of its best rule that fired. Every other feature is zero on a text
that only mentions that rule's terms, and none falls when a confidence of the category rises.
"""

import math
from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, list_at
from ..native.intrinsics import prefetch, unsigned
from ..native.jit import inline, kernel, view
from .decisions import SINGLE, TOP_DOWN
from .evidence import Evidence
from .hierarchy import Walk, trace_lineage
from .proposals import CONFIDENCE, FREE_CUES, PRESENCE, REPEATS, STRENGTHS, STRONGEST, TIED_CUES, strength_of
from .scores import Scores, Weigher, Weighing, damped, dot, expit, logit

OWN_FEATURES = (
    *("bias", "confidence", "more_rules", "damped_more_rules", "repeats", "damped_repeats", "in_passing", "length"),
    *("cues", "damped_cues"),
)
FEATURES = (
    *OWN_FEATURES,
    *("tied_cues", "damped_tied_cues", "descendant", "descendant_strength", "descendant_rules"),
    *("parent", "parent_cues", "grandparent_cues", "rivals", "damped_rivals"),
)
_OWN, _ALL = len(OWN_FEATURES), len(FEATURES)
_BIAS, _START = FEATURES.index("bias"), FEATURES.index("confidence")
_TIED, _PARENT, _RIVALS = FEATURES.index("tied_cues"), FEATURES.index("parent"), FEATURES.index("rivals")

_SHORT = 20  # words; the length of a longer text can count against a rule
# As a confidence nears _SURE, rivals come to count half, and a long text or a passing mention not at all.
_DOUBT, _SURE = 5.0, 0.9

# The columns of what is known of a category within one document. The last four are about its descendants.
_KNOWN = 9
_LOG_ODDS, _PASSING, _BELIEF, _LABELS, _CUES = range(5)
_BEST_BELIEF, _BEST_CONFIDENCE, _ALL_STRENGTHS, _ALL_LABELS = range(5, _KNOWN)


class WeighScratch(NamedTuple):
    row_of: Array  # int32, by proposed category: its place among the document's proposals
    known: Array  # float64, by that place
    features: Array  # float64: those of one category


def weigh_scratch(weigher: Weigher) -> WeighScratch:
    count = len(weigher.weights)
    return WeighScratch(np.zeros(count, np.int32), np.zeros((count, _KNOWN)), np.zeros(_ALL))


@kernel
def weigh(
    proposals: Evidence, lengths: Array, tables: Weighing, scratch: WeighScratch, tell: bool
) -> tuple[Scores, Array]:
    """A score for each row of the proposals. With `tell`, also their features."""
    weigher, seen, shares, decision, parents, walk = tables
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
                prefetch(weigher.belief_weights, _OWN * category + min(column, _OWN))
            prefetch(parents.items, parents.starts[unsigned(category)])
            for column in range(_KNOWN):
                known[place, column] = 0.0
        for row in range(starts[d], starts[d + 1]):
            category = int(categories[unsigned(row)])
            labels += _believe(category, values[unsigned(row)], length, tables, scratch)
        for row in range(starts[d], starts[d + 1]):
            category, own = int(categories[unsigned(row)]), values[unsigned(row)]
            # Where one category must win, a parent that is a label itself may not win on its children's evidence.
            stands_alone = decision == SINGLE and shares[unsigned(category)] > 0
            if not seen[unsigned(category)] or (stands_alone and not own[CONFIDENCE]):
                scores[unsigned(row)] = own[CONFIDENCE]
                continue
            facts = known[unsigned(row - starts[d])]
            _own_features(own, facts, length, features)
            _descendant_features(own, facts, 0.0 if stands_alone else 1.0, features)
            _ancestor_features(category, parents, scratch)
            is_catch_all = own[CONFIDENCE] > 0 and not own[PRESENCE]  # its confidence is a share of all documents
            _rival_features(category, own[CONFIDENCE], 0.0 if is_catch_all else labels, parents, scratch, walk)
            if decision == TOP_DOWN and facts[_BEST_CONFIDENCE] > own[CONFIDENCE]:
                features[_BIAS], features[_START] = 0.0, logit(facts[_BEST_CONFIDENCE])
            scores[unsigned(row)] = expit(dot(weigher.weights[unsigned(category)], features, _ALL))
            if tell:
                for i in range(_ALL):
                    told[row, i] = features[i]
    return Scores(starts, categories, scores), told


@view
def _known_of(scratch: WeighScratch, category: int) -> Array:
    return scratch.known[unsigned(scratch.row_of[unsigned(category)])]


@inline
def _believe(category: int, own: Array, length: float, tables: Weighing, scratch: WeighScratch) -> float:
    """Judge a category by its own rules and cues, and tell its ancestors. Returns the chance that it is a label.

    A catch-all rule says nothing about the document, so it gives no belief.
    """
    weigher, seen, shares, _, parents, walk = tables
    known, confidence = _known_of(scratch, category), own[CONFIDENCE]
    known[_CUES] = damped(own[FREE_CUES])
    if not confidence:
        return 0.0
    known[_LOG_ODDS] = logit(confidence)
    known[_PASSING] = math.log(own[PRESENCE]) if 0 < own[PRESENCE] < 1 else 0.0
    belief = confidence if own[PRESENCE] else 0.0
    if 0 < belief < 1 and seen[unsigned(category)]:
        _own_features(own, known, length, scratch.features)
        scratch.features[_BIAS] = 1.0
        belief = expit(dot(weigher.belief_weights[unsigned(category)], scratch.features, _OWN))
    labels = belief if confidence == 1 else belief * shares[unsigned(category)]
    known[_BELIEF], known[_LABELS] = belief, labels
    start, stop = trace_lineage(category, parents, walk)
    for at in range(start + 1, stop):
        above = _known_of(scratch, walk.lineages[unsigned(at)])
        above[_BEST_BELIEF] = max(above[_BEST_BELIEF], belief)
        above[_BEST_CONFIDENCE] = max(above[_BEST_CONFIDENCE], confidence)
        above[_ALL_STRENGTHS] += own[STRENGTHS] + own[REPEATS]
        above[_ALL_LABELS] += labels
    return labels


@inline
def _own_features(own: Array, known: Array, length: float, out: Array) -> None:
    confidence, more = own[CONFIDENCE], own[STRENGTHS] - own[STRONGEST]
    out[_BIAS], out[_START] = (0.0, known[_LOG_ODDS]) if confidence else (1.0, 0.0)
    out[2], out[3], out[4], out[5] = more, damped(more), own[REPEATS], damped(own[REPEATS])
    doubt = min(1.0, max(0.0, _DOUBT * (_SURE - confidence))) if own[PRESENCE] else 0.0
    out[6], out[7] = doubt * known[_PASSING], doubt * length
    out[8], out[9] = own[FREE_CUES], known[_CUES]


@inline
def _descendant_features(own: Array, known: Array, part: float, out: Array) -> None:
    tied, belief = part * own[TIED_CUES], part * known[_BEST_BELIEF]
    out[_TIED], out[_TIED + 1], out[_TIED + 2] = tied, damped(tied), belief
    out[_TIED + 3] = strength_of(belief) if belief else 0.0
    out[_TIED + 4] = math.log(1 + part * known[_ALL_STRENGTHS]) if known[_ALL_STRENGTHS] else 0.0


@inline
def _ancestor_features(category: int, parents: Lists, scratch: WeighScratch) -> None:
    """The highest belief of a parent, and the highest damped sums of cues of a parent and of a grandparent."""
    out, belief, parent_cues, grandparent_cues = scratch.features, 0.0, -np.inf, -np.inf
    for parent in list_at(parents, category):
        belief = max(belief, scratch.known[unsigned(scratch.row_of[unsigned(parent)]), _BELIEF])
        parent_cues = max(parent_cues, scratch.known[unsigned(scratch.row_of[unsigned(parent)]), _CUES])
        for grandparent in list_at(parents, parent):
            cues = scratch.known[unsigned(scratch.row_of[unsigned(grandparent)]), _CUES]
            grandparent_cues = max(grandparent_cues, cues)
    out[_PARENT] = belief
    out[_PARENT + 1] = parent_cues if parent_cues > -np.inf else 0.0
    out[_PARENT + 2] = grandparent_cues if grandparent_cues > -np.inf else 0.0


@inline
def _rival_features(
    category: int, confidence: float, labels: float, parents: Lists, scratch: WeighScratch, walk: Walk
) -> None:
    """Rivals are the categories that are neither above nor below this one."""
    rivals = labels - scratch.known[unsigned(scratch.row_of[unsigned(category)]), _ALL_LABELS]
    start, stop = trace_lineage(category, parents, walk)
    for at in range(start, stop):
        rivals -= scratch.known[unsigned(scratch.row_of[unsigned(walk.lineages[unsigned(at)])]), _LABELS]
    rivals, doubt = rivals if rivals > 1e-9 else 0.0, min(1.0, _DOUBT * (1 - min(confidence, _SURE)))
    scratch.features[_RIVALS] = doubt * math.log(1 + 10 * rivals)
    scratch.features[_RIVALS + 1] = doubt * damped(rivals)
