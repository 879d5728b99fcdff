"""Compiles the training documents of a second level into an inverted index."""

from functools import cache
from itertools import pairwise

import numpy as np

from ..engine.neighbours import BLOCKS, NeighbourIndex
from ..folder.neighbours import Neighbours
from ..folder.taxonomy import Taxonomy
from ..native.arrays import Array, Lists, grouped, lists_of, row_of_each, starts_of, take_rows, transposed

NO_NEIGHBOURS = Neighbours(0, 0.0, [], lists_of([]), [], lists_of([]), np.zeros(0, np.int32))


def compile_neighbours(
    neighbours: Neighbours, state_of: Array, states: int, taxonomy: Taxonomy, is_single: bool
) -> tuple[NeighbourIndex, list[str]]:
    """Build the index, and list its documents' ids in its order. `state_of` is beside `neighbours.terms`.

    Where one category wins, a document votes for its labels alone, or an ancestor could never lose.
    """
    given, path = neighbours.labels.items.tolist(), cache(taxonomy.path)
    labels = [given[start:end] for start, end in pairwise(neighbours.labels.starts.tolist())]
    order = sorted(range(len(labels)), key=lambda d: max(map(path, labels[d]), default=[]))
    memberships = lists_of([labels[d] if is_single else sorted(taxonomy.with_ancestors(labels[d])) for d in order])
    count, categories = len(order), len(taxonomy.ids) if neighbours.k else 0
    starts, items = transposed(memberships, categories)
    members = Lists(np.append(starts, starts[-1] + count), np.append(items, np.arange(count, dtype=np.int32)))
    blocks = np.arange(BLOCKS + 1) * count // BLOCKS
    bit_of = 1 << row_of_each(blocks).astype(np.int64)

    row_starts, places = take_rows(neighbours.rows.starts, np.array(order, np.int64))
    terms, documents = state_of[neighbours.rows.items[places]], row_of_each(row_starts)
    term_starts, by_term = grouped(terms, states if neighbours.k else 0)
    frequencies = np.diff(term_starts)
    idf = np.where(frequencies, np.log((count + 1) / (frequencies + 1)) + 1, 0)
    weights = neighbours.values[places] * idf[terms]
    weights /= np.sqrt(np.bincount(documents, weights**2))[documents]
    terms, documents, weights = terms[by_term], documents[by_term], weights[by_term]
    run_starts = np.flatnonzero(np.diff(terms, prepend=-1) | np.diff(bit_of[documents], prepend=0))
    index = NeighbourIndex(
        neighbours.k,
        neighbours.vote_weight,
        blocks,
        members,
        _blocks_of(members, bit_of),
        memberships,
        idf.astype(np.float32),
        _blocks_of(Lists(term_starts, documents), bit_of),
        starts_of(np.bincount(terms[run_starts], minlength=len(idf)))[:-1],
        Lists(np.append(run_starts, len(documents)), documents),
        weights.astype(np.float32),
    )
    return index, [neighbours.ids[d] for d in order]


def _blocks_of(documents: Lists, bit_of: Array) -> Array:
    blocks = np.zeros(len(documents.starts) - 1, np.int64)
    np.bitwise_or.at(blocks, row_of_each(documents.starts), bit_of[documents.items])
    return blocks
