"""RKNN: the nearest training documents of the categories that are still possible vote on a doubtful document."""

from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, list_at, with_room
from ..native.intrinsics import unsigned
from ..native.jit import inline, kernel
from .decide import Decider, tags_alone
from .decisions import SINGLE
from .neighbours import NeighbourIndex, SearchScratch, add_nearest, compare, forget
from .regions import BOUNDARY, NEGATIVE, Placement, Regions
from .scores import Scores

NO_VOTE = -1.0


class Voters(NamedTuple):
    """Row r of the scores has the neighbours `starts[r] : starts[r + 1]`, the nearest first."""

    starts: Array  # int64
    documents: Array  # int32
    similarities: Array  # float32: cosines
    are_members: Array  # bool: whether each is in the row's category


NO_VOTERS = Voters(np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.float32), np.empty(0, np.bool_))


@kernel
def find_voters(
    terms: Lists,
    values: Array,
    scores: Scores,
    placed: Placement,
    decider: Decider,
    parents: Lists,
    index: NeighbourIndex,
    search: SearchScratch,
) -> Voters:
    """Under `single` the open categories share one search. Otherwise each has its own, among its parents' documents."""
    starts, end = np.zeros(len(scores.scores) + 1, np.int64), 0
    documents, similarities, are_members = np.empty(0, np.int32), np.empty(0, np.float32), np.empty(0, np.bool_)
    nearest, is_open = np.empty(index.k, np.int32), np.zeros(len(scores.scores), np.bool_)
    for d in range(len(placed.is_doubtful)):
        rows, blocks, count, length = range(scores.starts[d], scores.starts[d + 1]), 0, 0, 1.0
        if placed.is_doubtful[d]:
            blocks = _open_rows(scores, d, placed, decider, parents, index, is_open)
        if blocks:
            first, last = terms.starts[d], terms.starts[d + 1]
            length = compare(terms.items[first:last], values[first:last], blocks, index, search)
            for row in rows:
                if is_open[row] and decider.decision == SINGLE:
                    count = add_nearest(scores.categories[row], index, search, nearest, count)
        for row in rows:
            if blocks and is_open[row]:
                category = scores.categories[row]
                if decider.decision != SINGLE:
                    count = _nearest_relatives(category, parents, index, search, nearest)
                if end + count > len(documents):
                    documents, are_members = with_room(documents, end + count), with_room(are_members, end + count)
                    similarities = with_room(similarities, end + count)
                for document in nearest[:count]:
                    documents[end], similarities[end] = document, search.similarities[unsigned(document)] / length
                    are_members[end] = _is_member(document, category, index)
                    end += 1
            starts[unsigned(row + 1)] = end
        forget(blocks, index, search)
    return Voters(starts, documents[:end], similarities[:end], are_members[:end])


@inline
def _best_region(scores: Scores, d: int, placed: Placement, decider: Decider) -> int:
    best = NEGATIVE
    for row in range(scores.starts[d], scores.starts[d + 1]):
        if tags_alone(decider, scores.categories[unsigned(row)]):
            best = max(best, placed.regions[unsigned(row)])
    return best


@inline
def _open_rows(
    scores: Scores,
    d: int,
    placed: Placement,
    decider: Decider,
    parents: Lists,
    index: NeighbourIndex,
    is_open: Array,
) -> int:
    """Mark the rows that get a vote, and return the blocks to search. A vote needs documents both for and against."""
    wanted, blocks, count = _best_region(scores, d, placed, decider) if decider.decision == SINGLE else BOUNDARY, 0, 0
    for row in range(scores.starts[d], scores.starts[d + 1]):
        category = scores.categories[row]
        size = len(list_at(index.members, category))
        if placed.regions[row] != wanted or not tags_alone(decider, category) or size == 0:
            continue
        contrast, largest = int(index.member_blocks[category]), size
        if decider.decision != SINGLE:
            for i in range(max(1, len(list_at(parents, category)))):
                parent = _parent(category, i, parents)
                contrast = contrast | int(index.member_blocks[parent])
                largest = max(largest, len(list_at(index.members, parent)))
        if decider.decision == SINGLE or largest > size:
            is_open[row], blocks, count = True, blocks | contrast, count + 1
    return blocks if count > (decider.decision == SINGLE) else 0


@inline
def _parent(category: int, i: int, parents: Lists) -> int:
    own = list_at(parents, category)
    return own[i] if len(own) else len(parents.starts) - 1


@inline
def _nearest_relatives(
    category: int, parents: Lists, index: NeighbourIndex, search: SearchScratch, nearest: Array
) -> int:
    count = 0
    for i in range(max(1, len(list_at(parents, category)))):
        count = add_nearest(_parent(category, i, parents), index, search, nearest, count)
    return count


@inline
def _is_member(document: int, category: int, index: NeighbourIndex) -> bool:
    is_member = False
    for label in list_at(index.labels, document):
        is_member |= label == category
    return is_member


@kernel
def count_votes(voters: Voters, k: int) -> Array:
    """For each row, its category's share of the similarity of the k nearest; or NO_VOTE."""
    votes = np.empty(len(voters.starts) - 1)
    for row in range(len(votes)):
        in_favour = total = 0.0
        for i in range(voters.starts[row], min(voters.starts[row] + k, voters.starts[row + 1])):
            in_favour += voters.similarities[unsigned(i)] * voters.are_members[unsigned(i)]
            total += voters.similarities[unsigned(i)]
        votes[row] = in_favour / total if total > 0 else NO_VOTE
    return votes


@kernel
def revise(
    scores: Scores, placed: Placement, votes: Array, weight: float, decider: Decider, regions: Regions
) -> Scores:
    """Mix the votes into the scores, and drop the categories that the first level has ruled out.

    It rules out none that it has not seen, whose lower threshold is 0.
    """
    revised = scores.scores.copy()
    for d in range(len(placed.is_doubtful)):
        least = _best_region(scores, d, placed, decider) if decider.decision == SINGLE else BOUNDARY
        for row in range(scores.starts[d], scores.starts[d + 1]):
            category = scores.categories[unsigned(row)]
            if votes[unsigned(row)] != NO_VOTE:
                revised[row] += weight * (votes[row] - revised[row])
            elif (
                placed.regions[unsigned(row)] < least and tags_alone(decider, category) and regions.lower[category] > 0
            ):
                revised[unsigned(row)] = 0.0
    return Scores(scores.starts, scores.categories, revised)
