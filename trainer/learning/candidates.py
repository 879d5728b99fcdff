"""BOOLLEAR's step 1: the ordered list of candidate terms."""

from typing import NamedTuple

import numpy as np

from ...dsl.native.arrays import Array, list_at
from ...dsl.native.intrinsics import unsigned
from ...dsl.native.jit import Held, helper, inline, kernel
from ..indexing.index import frequency, has_bit, set_bit
from .problem import NEGATIVES, POSITIVES, TOUCHED, Problem, dismiss, g_score, pose


class Candidates(NamedTuple):
    terms: Array  # int32, the most telling first
    positives: Array  # int64, by candidate: a bit for each uncovered positive that holds it
    last_g: float  # that of the last term, if the list is full


@helper
def list_candidates(
    problem: Problem, positives: Array, least_g: float, least_support: int, most: int, likely_g: float
) -> Candidates:
    """Terms that are significantly common in the category and have enough support, or are significantly rare.

    If enough of them reach `likely_g`, most of a large category's terms need no test.
    """
    bar = max(least_g, likely_g)
    while True:
        keys = np.empty(problem.sizes[TOUCHED] + _common_enough(problem, bar), np.int64)
        keys = keys[: _significant(problem, bar, _least_tp(problem, bar, least_support), keys)]
        _sort_first(keys, most)
        last_g = -(keys[most - 1] >> _TERM_BITS) / _G_STEPS if len(keys) >= most else 0.0
        if bar == least_g or last_g > bar + 1 / _G_STEPS:
            break
        bar = least_g
    terms, postings = np.empty(min(most, len(keys)), np.int32), 0
    for place in range(len(terms)):
        terms[place] = keys[place] & _TERM_MASK
        postings += frequency(problem.matrix, terms[place])
    by_postings = postings < _ROW_COST * problem.sizes[POSITIVES] and 2 * problem.sizes[POSITIVES] > len(positives)
    width = (len(positives) if by_postings else problem.sizes[POSITIVES]) // 64 + 1
    candidates = Candidates(terms, np.zeros((len(terms), width), np.int64), last_g)
    if by_postings:
        _mark_by_postings(problem, candidates)
    else:
        _mark_by_rows(problem, positives, candidates)
    return candidates


_ROW_COST = 40  # a document's row, in steps along postings
_TERM_BITS = 28
_TERM_MASK = (1 << _TERM_BITS) - 1
_G_STEPS = 1024  # g-scores are ordered to this precision, and then by term


@inline
def _common_enough(problem: Problem, least_g: float) -> int:
    """How many of the commonest terms could be significant by their absence alone."""
    positives, negatives = problem.sizes[POSITIVES], problem.sizes[NEGATIVES]
    count = 0
    for term in problem.matrix.by_frequency:
        if g_score(0, min(frequency(problem.matrix, term), negatives), positives, negatives, problem.n_ln_n) < least_g:
            break
        count += 1
    return count


@inline
def _least_tp(problem: Problem, least_g: float, tp: int) -> int:
    """The fewest positives, from `tp` up, with which a term could be significant by its presence."""
    positives, negatives = problem.sizes[POSITIVES], problem.sizes[NEGATIVES]
    while tp < positives and g_score(tp, 0, positives, negatives, problem.n_ln_n) < least_g - 1 / _G_STEPS:
        tp += 1
    return tp


@inline
def _significant(problem: Problem, least_g: float, least_support: int, keys: Array) -> int:
    positives, negatives, touched = problem.sizes[POSITIVES], problem.sizes[NEGATIVES], problem.sizes[TOUCHED]
    count = 0
    for i in range(len(keys)):
        term = int(problem.touched[i] if i < touched else problem.matrix.by_frequency[i - touched])
        tp = problem.tp[unsigned(term)]
        if (tp >= least_support) != (i < touched) or not problem.is_plain[unsigned(term)]:
            continue
        fp = frequency(problem.matrix, term) - problem.gone[unsigned(term)] - tp
        g = g_score(tp, fp, positives, negatives, problem.n_ln_n)
        if g >= least_g and (i < touched or tp * negatives < fp * positives):
            keys[count] = -round(g * _G_STEPS) << _TERM_BITS | term
            count += 1
    return count


@inline
def _sort_first(keys: Array, most: int) -> None:
    """Put the `most` least keys first, in order, with a heap of that size."""
    size = min(most, len(keys))
    for root in range(size // 2 - 1, -1, -1):
        _sift(keys, keys[root], root, size)
    for i in range(size, len(keys)):
        if keys[i] < keys[0]:
            _sift(keys, keys[i], 0, size)
    for end in range(size - 1, 0, -1):
        key, keys[end] = keys[end], keys[0]
        _sift(keys, key, 0, end)


@inline
def _sift(heap: Array, key: int, place: int, size: int) -> None:
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += child + 1 < size and heap[unsigned(child + 1)] > heap[unsigned(child)]
        if heap[unsigned(child)] <= key:
            break
        heap[unsigned(place)], place = heap[unsigned(child)], child
    heap[unsigned(place)] = key


@inline
def _mark_by_postings(problem: Problem, candidates: Candidates) -> None:
    for place in range(len(candidates.terms)):
        for document in list_at(problem.matrix.postings, candidates.terms[place]):
            if has_bit(problem.is_positive, document) and not has_bit(problem.covered.bits, document):
                set_bit(candidates.positives[place], problem.rank_of[unsigned(document)])


@inline
def _mark_by_rows(problem: Problem, positives: Array, candidates: Candidates) -> None:
    for place in range(len(candidates.terms)):
        problem.place_of[candidates.terms[place]] = place + 1
    bit = 0
    for document in positives:
        if not has_bit(problem.covered.bits, document):
            for term in list_at(problem.matrix.rows, document):
                if problem.place_of[unsigned(term)]:
                    set_bit(candidates.positives[unsigned(problem.place_of[unsigned(term)] - 1)], bit)
            bit += 1
    for term in candidates.terms:
        problem.place_of[term] = 0


@kernel
def first_candidates(held: Held[Problem], positives: Array, least_g: float, least_support: int, most: int) -> Array:
    """The candidates for a category's first rule: for each its term, g-score, positives and negatives."""
    problem = held.value
    pose(problem, positives)
    terms = list_candidates(problem, positives, least_g, least_support, most, 0.0).terms
    rows = np.empty((len(terms), 4))
    for i in range(len(terms)):
        tp = int(problem.tp[terms[i]])
        fp = frequency(problem.matrix, int(terms[i])) - tp
        g = g_score(tp, fp, problem.sizes[POSITIVES], problem.sizes[NEGATIVES], problem.n_ln_n)
        rows[i, 0], rows[i, 1], rows[i, 2], rows[i, 3] = terms[i], g, tp, fp
    dismiss(problem, positives)
    return rows
