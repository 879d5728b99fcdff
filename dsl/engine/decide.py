"""From scores and overriding rules to tags that agree with the taxonomy."""

from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, list_at, with_room
from ..native.intrinsics import unsigned
from ..native.jit import inline, kernel
from .decisions import HIGHEST_SCORE, SINGLE, TOP_DOWN
from .evidence import Overrides
from .hierarchy import Hierarchy, Walk, is_forbidden, set_forbidden, trace_lineage, walk_scratch
from .scores import Scores

_CHOSEN, _WAITING, _HAS_TAGGED_CHILD = 1, 2, 4
_MOST_COUNTED = 128  # tags of one document


class Selection(NamedTuple):
    """Which tags the caller wants."""

    min_score: float = 0.0
    most_specific: bool = False
    by_score: bool = True  # best first; otherwise in the order of the categories
    regions: bool = True
    boundary: bool = False  # also the categories in the boundary that are not tagged
    top: int = 0  # how many of the likeliest labels to rank
    within: int = -1  # the category at or under which the documents are known to belong
    census: bool = False  # whether to count how the documents fared


class Decider(NamedTuple):
    """How scores become tags."""

    decision: int
    thresholds: Array  # float64, by category
    # What a rules-first scorer adds to the `single` decision:
    is_exclusive: bool  # whether a decisive rule leaves no room for a category that scores well
    last_resorts: Array  # float64, by category, or empty: the score that tags it where no category passes


@inline
def tags_alone(decider: Decider, category: int) -> bool:
    """Whether a category's own score can tag it, and not only a descendant."""
    return decider.thresholds[unsigned(category)] <= HIGHEST_SCORE


class Tags(NamedTuple):
    """Document d has the tags `starts[d] : starts[d + 1]`."""

    starts: Array  # int64
    categories: Array  # int32
    scores: Array  # float64
    origins: Array  # int32: the category itself, or the descendant that brought it or raised its score


class DecideScratch(NamedTuple):
    # By category, and zero between documents:
    own: Array  # float64
    lifted: Array  # float64: above zero once it is a tag
    flags: Array  # uint8
    # Free between documents:
    origin: Array  # int32, by category
    chosen: Array  # int32
    waiting: Array  # int32
    tagged: Array  # int32


class Deciding(NamedTuple):
    """All that one thread needs to turn scores into tags, regions or ranks."""

    decider: Decider
    hierarchy: Hierarchy
    scratch: DecideScratch
    walk: Walk


def deciding_with(decider: Decider, hierarchy: Hierarchy) -> Deciding:
    count = len(hierarchy.levels)
    lists = (np.zeros(count + 1, np.int32) for _ in range(4))
    scratch = DecideScratch(np.zeros(count), np.zeros(count), np.zeros(count, np.uint8), *lists)
    return Deciding(decider, hierarchy, scratch, walk_scratch(count))


@kernel
def decide(scores: Scores, overrides: Overrides, selection: Selection, deciding: Deciding) -> Tags:
    documents, hierarchy, scratch = len(scores.starts) - 1, deciding.hierarchy, deciding.scratch
    starts, size = np.zeros(documents + 1, np.int64), 8 * documents
    categories, values, origins = np.empty(size, np.int32), np.empty(size), np.empty(size, np.int32)
    end = 0
    for d in range(documents):
        scored = scores.categories[scores.starts[d] : scores.starts[d + 1]]
        for i in range(len(scored)):
            scratch.own[unsigned(scored[i])] = scores.scores[unsigned(scores.starts[d] + i)]
        chosen = _choose(scored, overrides, d, deciding)
        tagged = _bring_ancestors(chosen, hierarchy.parents, scratch)
        if end + tagged > len(values):
            size = end + tagged
            categories, values, origins = with_room(categories, size), with_room(values, size), with_room(origins, size)
        kept = _select(tagged, hierarchy.parents, selection, scratch)
        is_counted = not selection.by_score and kept <= _MOST_COUNTED
        if not is_counted:
            sort_categories(scratch.chosen, kept, scratch.lifted, selection.by_score)
        for i in range(kept):
            category = scratch.chosen[i]
            place = unsigned(end + (_count_below(scratch.chosen, kept, category) if is_counted else i))
            categories[place], values[place] = category, scratch.lifted[unsigned(category)]
            origins[place] = scratch.origin[unsigned(category)]
        end += kept
        for category in scratch.tagged[:tagged]:
            scratch.own[unsigned(category)] = scratch.lifted[unsigned(category)] = 0.0
            scratch.flags[unsigned(category)] = 0
        for category in scored:
            scratch.own[unsigned(category)], scratch.flags[unsigned(category)] = 0.0, 0
        starts[d + 1] = end
    return Tags(starts, categories[:end], values[:end], origins[:end])


@inline
def _count_below(categories: Array, count: int, category: int) -> int:
    """A tag's place in the order of the categories. For a few tags, this beats a sort, since it has no branch."""
    below = np.int32(0)
    for i in range(count):
        below = np.int32(below + (categories[i] < category))
    return int(below)


@inline
def _choose(scored: Array, overrides: Overrides, d: int, deciding: Deciding) -> int:
    """List in `scratch.chosen` the categories that are tagged for their own sake."""
    decider, hierarchy, scratch, walk = deciding
    decision, thresholds = decider.decision, decider.thresholds
    never, decisive = list_at(overrides.never, d), list_at(overrides.decisive, d)
    set_forbidden(never, walk, True)
    count = 0
    for category in scored:
        score = scratch.own[unsigned(category)]
        passes = score >= thresholds[unsigned(category)] and score > 0
        if passes and not (len(never) and is_forbidden(category, hierarchy.parents, walk)):
            scratch.chosen[unsigned(count)] = category
            count += 1
    if decision == TOP_DOWN:
        count = _keep_open_paths(count, decisive, hierarchy, scratch, walk)
    elif decision == SINGLE and count:
        count = _keep_best(count, thresholds, hierarchy.levels, scratch)
    elif decision == SINGLE and len(decider.last_resorts):
        count = _choose_last_resort(scored, decider.last_resorts, hierarchy.levels, scratch)
    for category in decisive:
        if decider.is_exclusive and not (len(never) and is_forbidden(category, hierarchy.parents, walk)):
            count = 0
    for category in scratch.chosen[:count]:
        scratch.flags[unsigned(category)] = _CHOSEN
    for category in decisive:
        if not (len(never) and is_forbidden(category, hierarchy.parents, walk)):
            scratch.chosen[unsigned(count)] = category
            count += scratch.flags[unsigned(category)] != _CHOSEN
            scratch.own[unsigned(category)], scratch.flags[unsigned(category)] = 1.0, _CHOSEN
    set_forbidden(never, walk, False)
    return count


@inline
def _keep_open_paths(count: int, decisive: Array, hierarchy: Hierarchy, scratch: DecideScratch, walk: Walk) -> int:
    """Keep the categories whose every ancestor passed too, or has no way to."""
    for category in scratch.chosen[:count]:
        scratch.flags[category] = _CHOSEN
    for category in decisive:
        scratch.flags[category] = _CHOSEN
    kept = 0
    for category in scratch.chosen[:count]:
        is_open = True
        start, stop = trace_lineage(category, hierarchy.parents, walk)
        for ancestor in walk.lineages[start:stop]:
            is_open &= scratch.flags[ancestor] == _CHOSEN or not hierarchy.gates[ancestor]
        scratch.waiting[kept] = category
        kept += is_open
    for category in scratch.chosen[:count]:
        scratch.flags[category] = 0
    for category in decisive:
        scratch.flags[category] = 0
    for i in range(kept):
        scratch.chosen[i] = scratch.waiting[i]
    return kept


@inline
def _keep_best(count: int, thresholds: Array, levels: Array, scratch: DecideScratch) -> int:
    """Keep the category that is furthest above its threshold; of equals, the deepest and then the first."""
    best = scratch.chosen[0]
    for category in scratch.chosen[1:count]:
        lead = (scratch.own[category] - thresholds[category]) - (scratch.own[best] - thresholds[best])
        if lead > 0 or (lead == 0 and (levels[category], best) > (levels[best], category)):
            best = category
    scratch.chosen[0] = best
    return 1


@inline
def _choose_last_resort(scored: Array, last_resorts: Array, levels: Array, scratch: DecideScratch) -> int:
    """Choose the deepest category that reaches its last resort; of equals, the best and then the first."""
    best, own = -1, scratch.own
    for category in scored:
        if own[category] >= last_resorts[category] and own[category] > 0:  # noqa: SIM102
            if best < 0 or (levels[category], own[category], best) > (levels[best], own[best], category):
                best = int(category)
    scratch.chosen[0] = best
    return int(best >= 0)


@inline
def _bring_ancestors(chosen: int, parents: Lists, scratch: DecideScratch) -> int:
    """List all tags in `scratch.tagged`, each at the highest score of itself and its tagged descendants."""
    own, lifted, flags, origin, _, waiting, tagged = scratch
    count = pending = chosen
    for i in range(chosen):
        category = scratch.chosen[i]
        tagged[i] = waiting[i] = origin[unsigned(category)] = category
        lifted[unsigned(category)], flags[unsigned(category)] = own[unsigned(category)], _WAITING
    while pending:
        pending -= 1
        category = waiting[unsigned(pending)]
        flags[unsigned(category)] = 0
        score = lifted[unsigned(category)]
        for each in list_at(parents, category):
            parent = unsigned(each)
            if lifted[parent] < score:
                tagged[unsigned(count)] = each
                count += lifted[parent] == 0
                lifted[parent], origin[parent] = max(score, own[parent]), origin[unsigned(category)]
                waiting[unsigned(pending)] = each
                pending += flags[parent] != _WAITING
                flags[parent] = _WAITING
    return count


@inline
def _select(tagged: int, parents: Lists, selection: Selection, scratch: DecideScratch) -> int:
    """List in `scratch.chosen` the tags that the caller wants."""
    if selection.most_specific:
        for category in scratch.tagged[:tagged]:
            if scratch.lifted[category] >= selection.min_score:
                for parent in list_at(parents, category):
                    scratch.flags[parent] = _HAS_TAGGED_CHILD
    kept = 0
    for category in scratch.tagged[:tagged]:
        scratch.chosen[unsigned(kept)] = category
        kept += scratch.lifted[unsigned(category)] >= selection.min_score and scratch.flags[unsigned(category)] == 0
    return kept


@inline
def sort_categories(categories: Array, count: int, scores: Array, by_score: bool) -> None:
    """Shell sort: most documents have a handful of tags."""
    gap = 1
    while 9 * gap < count:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, count):
            moving, place = categories[unsigned(i)], i
            while place >= gap:
                other = categories[unsigned(place - gap)]
                lead = scores[unsigned(other)] - scores[unsigned(moving)] if by_score else 0.0
                if lead > 0 or (lead == 0 and other < moving):
                    break
                categories[unsigned(place)] = other
                place -= gap
            categories[unsigned(place)] = moving
        gap //= 3
