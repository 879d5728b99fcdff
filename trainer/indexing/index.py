"""The matrix arranged for set operations: postings for every term, and bitsets for the common ones."""

from typing import NamedTuple

import numpy as np

from ...corpus.parallel.scratch import mapped_zeros
from ...dsl.native.arrays import Array, Lists, is_among, list_at, starts_of
from ...dsl.native.intrinsics import popcount, unsigned
from ...dsl.native.jit import inline, kernel

_NO_VALUES = np.zeros(0, np.float32)

_COMMON = 512  # a term is common when it is in one of this many documents
_SEARCH_COST = 24  # a binary search, in steps of a walk


class Index(NamedTuple):
    rows: Lists  # by document: its terms
    size: int  # how many of those documents are indexed
    postings: Lists  # by term: its documents, sorted
    by_frequency: Array  # int32: the terms, commonest first
    bitset_of: Array  # int32, by term: its row of `bitsets`, or -1
    bitsets: Array  # int64: a bit for each document


class DocumentSet(NamedTuple):
    """One set in two forms. Its size is kept by its user."""

    members: Array  # int32
    bits: Array  # int64


def build_index(rows: Lists, documents: Array, terms: int) -> Index:
    postings, _ = postings_of(rows, documents, terms)
    frequencies = np.diff(postings.starts)
    by_frequency = np.argsort(-frequencies, kind="stable").astype(np.int32)
    common = by_frequency[: np.count_nonzero(frequencies >= max(4, (len(rows.starts) - 1) / _COMMON))]
    bitset_of = np.full(terms, -1, np.int32)
    bitset_of[common] = np.arange(len(common))
    bitsets = _bitsets(postings, common, len(rows.starts) - 1)
    return Index(rows, len(documents), postings, by_frequency, bitset_of, bitsets)


def empty_set(documents: int) -> DocumentSet:
    return DocumentSet(np.zeros(documents + 1, np.int32), np.zeros(documents // 64 + 1, np.int64))


@kernel
def _bitsets(postings: Lists, terms: Array, documents: int) -> Array:
    bitsets = np.zeros((len(terms), documents // 64 + 1), np.int64)
    for row in range(len(terms)):
        for document in list_at(postings, terms[row]):
            set_bit(bitsets[row], document)
    return bitsets


@inline
def has_bit(bits: Array, index: int) -> int:
    return bits[unsigned(index >> 6)] >> (index & 63) & 1


@inline
def set_bit(bits: Array, index: int) -> None:
    bits[unsigned(index >> 6)] |= 1 << (index & 63)


@inline
def clear_bits(bits: Array, members: Array) -> None:
    """Empty a bitset, at the cost of its members and not of its length."""
    for index in members:
        bits[unsigned(index >> 6)] = 0


@inline
def frequency(index: Index, term: int) -> int:
    return index.postings.starts[unsigned(term + 1)] - index.postings.starts[unsigned(term)]


@inline
def holds(index: Index, term: int, document: int) -> int:
    if index.bitset_of[unsigned(term)] >= 0:
        return has_bit(index.bitsets[unsigned(index.bitset_of[unsigned(term)])], document)
    return 1 if is_among(document, list_at(index.postings, term)) else 0


@inline
def count_holding(index: Index, term: int, documents: DocumentSet, size: int) -> int:
    """How many documents of a set hold a term, by the cheapest of four ways."""
    count = 0
    if index.bitset_of[unsigned(term)] >= 0:
        bits = index.bitsets[unsigned(index.bitset_of[unsigned(term)])]
        if 4 * size > len(bits):
            for i in range(len(bits)):
                count += popcount(bits[i] & documents.bits[i])
        else:
            for i in range(size):
                count += has_bit(bits, documents.members[i])
    elif size * _SEARCH_COST < frequency(index, term):
        for i in range(size):
            count += holds(index, term, documents.members[i])
    else:
        for document in list_at(index.postings, term):
            count += has_bit(documents.bits, document)
    return count


def postings_of(rows: Lists, documents: Array, columns: int, values: Array = _NO_VALUES) -> tuple[Lists, Array]:
    """For each column, those of the sorted `documents` that hold it; and beside them their `values`, if any."""
    starts = starts_of(frequencies_in(rows, documents, columns))
    items, moved = mapped_zeros(starts[-1], np.int32), mapped_zeros(starts[-1] if len(values) else 0, np.float32)
    _fill(rows, values, documents, starts[:-1].copy(), items, moved)
    return Lists(starts, items), moved


@kernel
def frequencies_in(rows: Lists, documents: Array, columns: int) -> Array:
    counts = np.zeros(columns, np.int32)
    for document in documents:
        for column in list_at(rows, document):
            counts[unsigned(column)] += 1
    return counts


@kernel
def _fill(rows: Lists, values: Array, documents: Array, free: Array, items: Array, moved: Array) -> None:
    for document in documents:
        for i in range(rows.starts[document], rows.starts[document + 1]):
            column = unsigned(rows.items[unsigned(i)])
            place, free[column] = unsigned(free[column]), free[column] + 1
            items[place] = document
            if len(values):
                moved[place] = values[unsigned(i)]
