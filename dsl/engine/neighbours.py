"""Finds the training documents that are most like a document, among those of a few categories.

The index holds its documents in the order of the taxonomy's outline, cut into blocks. A category lies in
few of them, and a search reads only those blocks' parts of each term's postings.
"""

import math
from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, list_at
from ..native.intrinsics import popcount, trailing_zeros, unsigned
from ..native.jit import inline

BLOCKS = 62  # a set of them is an int64, with room for a carry
MOST_NEIGHBOURS = 1000


class NeighbourIndex(NamedTuple):
    k: int  # 0 where there is no second level
    vote_weight: float
    blocks: Array  # int64: where each starts, and where the last ends
    # By category, its documents and their blocks. One more list, for a parent of all roots, has every document.
    members: Lists
    member_blocks: Array  # int64
    labels: Lists  # by document: the categories that it is a member of
    idf: Array  # float32, by term
    term_blocks: Array  # int64, by term: the blocks that hold it
    first_run: Array  # int64, by term: the number in `runs` of its first block's postings
    runs: Lists
    weights: Array  # float32, beside runs.items; those of a document have length 1


class SearchScratch(NamedTuple):
    similarities: Array  # float32, by document; zero between searches
    spans: Array  # int64: for each stretch of wanted blocks, the blocks before it and those up to its end


def search_scratch(index: NeighbourIndex) -> SearchScratch:
    return SearchScratch(np.zeros(index.blocks[-1], np.float32), np.zeros((BLOCKS, 2), np.int64))


@inline
def compare(terms: Array, values: Array, blocks: int, index: NeighbourIndex, search: SearchScratch) -> float:
    """Fill in the similarities of the documents in some blocks. Returns what they are to be divided by."""
    spans = 0
    while blocks:
        lowest = blocks & -blocks
        after = (blocks + lowest) & ~blocks
        search.spans[spans, 0], search.spans[spans, 1] = lowest - 1, after - 1
        blocks, spans = blocks & -after, spans + 1
    (starts, documents), weights, similarities, square = index.runs, index.weights, search.similarities, 0.0
    for i in range(len(terms)):
        term = unsigned(terms[i])
        weight, held, run = np.float32(values[i] * index.idf[term]), index.term_blocks[term], index.first_run[term]
        square += weight * weight
        for span in range(spans):
            first, end = run + popcount(held & search.spans[span, 0]), run + popcount(held & search.spans[span, 1])
            if first < end:
                for at in range(starts[unsigned(first)], starts[unsigned(end)]):
                    similarities[unsigned(documents[unsigned(at)])] += weight * weights[unsigned(at)]
    return math.sqrt(square)


@inline
def forget(blocks: int, index: NeighbourIndex, search: SearchScratch) -> None:
    while blocks:
        block = trailing_zeros(blocks)
        search.similarities[index.blocks[block] : index.blocks[block + 1]] = 0
        blocks &= blocks - 1


@inline
def add_nearest(category: int, index: NeighbourIndex, search: SearchScratch, nearest: Array, count: int) -> int:
    """Merge a category's documents into the first `count` of `nearest`, and return how many it then has.

    They are the most similar first, and of equals the earliest. One that shares no term is no neighbour.
    """
    similarities, k = search.similarities, len(nearest)
    least = similarities[nearest[k - 1]] if count == k else np.float32(1e-30)
    for document in list_at(index.members, category):
        similarity = similarities[unsigned(document)]
        if similarity < least:
            continue
        place = count
        while place:
            other = nearest[unsigned(place - 1)]
            if similarities[unsigned(other)] > similarity or (
                similarities[unsigned(other)] == similarity and other <= document
            ):
                break
            place -= 1
        if place == k or (place and nearest[unsigned(place - 1)] == document):
            continue
        count = min(count + 1, k)
        for i in range(count - 1, place, -1):
            nearest[unsigned(i)] = nearest[unsigned(i - 1)]
        nearest[unsigned(place)] = document
        if count == k:
            least = similarities[unsigned(nearest[k - 1])]
    return count
