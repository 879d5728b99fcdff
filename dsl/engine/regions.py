"""Which scores are certain, which are in the boundary, and which are negative."""

from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, list_at
from ..native.intrinsics import unsigned
from ..native.jit import kernel
from .decide import Deciding, Tags, sort_categories, tags_alone
from .decisions import SINGLE
from .evidence import Overrides
from .hierarchy import is_forbidden, set_forbidden, trace_lineage
from .scores import Scores

NEGATIVE, BOUNDARY, CERTAIN = range(3)
REGION_NAMES = ("negative", "boundary", "certain")

_TAGGED = 4  # beside a region, in a category's flags


class Regions(NamedTuple):
    """By category; or empty, where the rule set has no regions."""

    lower: Array  # float64: a lower score is negative
    upper: Array  # float64: this score and higher ones are certain


class Placement(NamedTuple):
    regions: Array  # uint8, beside the scores
    is_doubtful: Array  # bool, by document: whether its tags hang on a score in the boundary


class Marks(NamedTuple):
    """What regions add to Tags."""

    regions: Array  # uint8, beside the tags
    is_doubtful: Array
    boundary: Scores  # the categories that are neither negative nor tagged, the best first


@kernel
def place_scores(scores: Scores, overrides: Overrides, regions: Regions, deciding: Deciding) -> Placement:
    """A candidate is a category that is not negative, and whose threshold lets it be tagged by itself."""
    decider, hierarchy, _, walk = deciding
    placed = Placement(np.empty(len(scores.scores), np.uint8), np.empty(len(scores.starts) - 1, np.bool_))
    for d in range(len(placed.is_doubtful)):
        never, certain, boundary = list_at(overrides.never, d), 0, 0
        set_forbidden(never, walk, True)
        for row in range(scores.starts[d], scores.starts[d + 1]):
            category, score = scores.categories[unsigned(row)], scores.scores[unsigned(row)]
            is_certain = score >= regions.upper[unsigned(category)]
            for decisive in list_at(overrides.decisive, d):
                is_certain |= decisive == category
            region = CERTAIN if is_certain else BOUNDARY if score >= regions.lower[unsigned(category)] else NEGATIVE
            if not (score or is_certain) or (len(never) and is_forbidden(category, hierarchy.parents, walk)):
                region = NEGATIVE
            placed.regions[unsigned(row)] = region
            if tags_alone(decider, category):
                certain, boundary = certain + (region == CERTAIN), boundary + (region == BOUNDARY)
        set_forbidden(never, walk, False)
        placed.is_doubtful[d] = certain != 1 and certain + boundary > 0 if decider.decision == SINGLE else boundary > 0
    return placed


@kernel
def mark_tags(
    tags: Tags, scores: Scores, placed: Placement, overrides: Overrides, with_boundary: bool, deciding: Deciding
) -> Marks:
    """A tag is certain by its own score, by a decisive rule, or by a descendant's tag."""
    _, hierarchy, scratch, walk = deciding
    flags, size = scratch.flags, len(scores.scores) if with_boundary else 0
    regions = np.empty(len(tags.categories), np.uint8)
    boundary = Scores(np.zeros(len(tags.starts), np.int64), np.empty(size, np.int32), np.empty(size))
    for d in range(len(tags.starts) - 1):
        first, end = scores.starts[d], scores.starts[d + 1]
        for row in range(first, end):
            flags[unsigned(scores.categories[unsigned(row)])] = placed.regions[unsigned(row)] & CERTAIN
        for category in list_at(overrides.decisive, d):
            flags[category] = CERTAIN
        touched = 0
        for category in tags.categories[tags.starts[d] : tags.starts[d + 1]]:
            handed_up = _TAGGED | flags[unsigned(category)]
            start, stop = trace_lineage(category, hierarchy.parents, walk)
            for ancestor in walk.lineages[start:stop]:
                scratch.tagged[unsigned(touched)] = ancestor
                touched += flags[unsigned(ancestor)] < _TAGGED
                flags[unsigned(ancestor)] |= handed_up
        for tag in range(tags.starts[d], tags.starts[d + 1]):
            regions[unsigned(tag)] = CERTAIN if flags[unsigned(tags.categories[unsigned(tag)])] & CERTAIN else BOUNDARY
        count = 0
        for row in range(first, end if with_boundary else first):
            category = scores.categories[row]
            if placed.regions[row] != NEGATIVE and flags[category] < _TAGGED:
                scratch.chosen[count], scratch.own[category] = category, scores.scores[row]
                count += 1
        sort_categories(scratch.chosen, count, scratch.own, True)
        for i in range(count):
            category, at = scratch.chosen[i], boundary.starts[d] + i
            boundary.categories[at], boundary.scores[at], scratch.own[category] = category, scratch.own[category], 0.0
        boundary.starts[d + 1] = boundary.starts[d] + count
        for category in scores.categories[first:end]:
            flags[unsigned(category)] = 0
        for category in list_at(overrides.decisive, d):
            flags[category] = 0
        for category in scratch.tagged[:touched]:
            flags[unsigned(category)] = 0
    size = boundary.starts[len(boundary.starts) - 1]
    boundary = Scores(boundary.starts, boundary.categories[:size], boundary.scores[:size])
    return Marks(regions, placed.is_doubtful, boundary)
