"""One category's documents, as rules cover more and more of them; and BOOLLEAR's measurements of them."""

from typing import NamedTuple

import numpy as np

from ...dsl.native.arrays import Array, Lists, list_at, with_room
from ...dsl.native.intrinsics import unsigned
from ...dsl.native.jit import Held, hold, inline, kernel
from ..indexing.index import DocumentSet, Index, clear_bits, empty_set, frequency, has_bit, holds, set_bit

# Places in `Problem.sizes`: the uncovered positives and negatives, the covered documents, the terms of positives.
POSITIVES, NEGATIVES, COVERED, TOUCHED = range(4)


class Problem(NamedTuple):
    """Made once for a thread. All is zero between categories, so a small one costs little in a large corpus."""

    matrix: Index
    is_plain: Array  # bool, by term
    n_ln_n: Array
    sizes: Array  # int64
    is_positive: Array  # int64: a bit for each document
    covered: DocumentSet
    tp: Array  # int32, by term: the uncovered positives that hold it
    gone: Array  # int32, by term: the covered documents that hold it
    touched: Array  # int32: the terms of the positives
    matched: DocumentSet  # free for any step's use
    place_of: Array  # int32, by term: its place among the candidates + 1, while they are listed
    rank_of: Array  # int32, by document: its place among the positives; never cleared


@kernel
def hold_problem(problem: Problem) -> Held[Problem]:
    return hold(problem)


def new_problem(index: Index, is_plain: Array) -> Held[Problem]:
    documents, terms = len(index.rows.starts) - 1, len(is_plain)
    tp, gone, touched, place_of = (np.zeros(terms + 1, np.int32) for _ in range(4))
    positives, covered, matched = (empty_set(documents) for _ in range(3))
    n_ln_n, sizes, rank_of = entropy_table(documents), np.zeros(4, np.int64), np.zeros(documents, np.int32)
    scratch = sizes, positives.bits, covered, tp, gone, touched, matched, place_of, rank_of
    return hold_problem(Problem(index, is_plain, n_ln_n, *scratch))


@inline
def pose(problem: Problem, positives: Array) -> None:
    touched = 0
    for rank, document in enumerate(positives):
        set_bit(problem.is_positive, document)
        problem.rank_of[document] = rank
        for term in list_at(problem.matrix.rows, document):
            problem.touched[unsigned(touched)] = term
            touched += problem.tp[unsigned(term)] == 0
            problem.tp[unsigned(term)] += 1
    sizes = problem.sizes
    sizes[POSITIVES], sizes[NEGATIVES] = len(positives), problem.matrix.size - len(positives)
    sizes[COVERED], sizes[TOUCHED] = 0, touched


@inline
def remove_covered(problem: Problem, documents: Array) -> None:
    """Step 9: take the documents that a new rule matches out of the problem."""
    for document in documents:
        if has_bit(problem.covered.bits, document):
            continue
        set_bit(problem.covered.bits, document)
        problem.covered.members[problem.sizes[COVERED]] = document
        problem.sizes[COVERED] += 1
        positive = has_bit(problem.is_positive, document)
        problem.sizes[POSITIVES if positive else NEGATIVES] -= 1
        for term in list_at(problem.matrix.rows, document):
            problem.gone[unsigned(term)] += 1
            problem.tp[unsigned(term)] -= positive


@inline
def dismiss(problem: Problem, positives: Array) -> None:
    covered = problem.covered.members[: problem.sizes[COVERED]]
    for document in covered:
        for term in list_at(problem.matrix.rows, document):
            problem.gone[unsigned(term)] = 0
    for term in problem.touched[: problem.sizes[TOUCHED]]:
        problem.tp[unsigned(term)] = 0
    clear_bits(problem.covered.bits, covered)
    clear_bits(problem.is_positive, positives)


@inline
def find_matches(index: Index, literals: Array, out: Array) -> int:
    """List the documents that a rule matches. A literal is a term's number, or its complement for absence."""
    rarest = -1
    for literal in literals:
        if literal >= 0 and (rarest < 0 or frequency(index, literal) < frequency(index, rarest)):
            rarest = literal
    count = 0
    for document in list_at(index.postings, rarest):
        matches = True
        for literal in literals:
            if literal != rarest and holds(index, max(literal, ~literal), document) != (literal >= 0):
                matches = False
                break
        out[unsigned(count)] = document
        count += matches
    return count


@kernel
def list_matches(index: Index, rules: Lists) -> Lists:
    """For each rule, the documents that it matches."""
    starts, documents = np.zeros(len(rules.starts), np.int64), np.empty(0, np.int32)
    for rule in range(len(starts) - 1):
        documents = with_room(documents, starts[rule] + index.size + 1)
        starts[rule + 1] = starts[rule] + find_matches(index, list_at(rules, rule), documents[starts[rule] :])
    return Lists(starts, documents[: starts[-1]])


def entropy_table(documents: int) -> Array:
    """n ln n for each possible count."""
    counts = np.arange(documents + 1, dtype=np.float64)
    return counts * np.log(np.maximum(counts, 1))


@inline
def g_score(tp: int, fp: int, positives: int, negatives: int, n_ln_n: Array) -> float:
    """The paper's 2 Σ O ln(O / E), with the logarithms multiplied out."""
    fn, tn = positives - tp, negatives - fp
    cells = n_ln_n[unsigned(tp)] + n_ln_n[unsigned(fp)] + n_ln_n[unsigned(fn)] + n_ln_n[unsigned(tn)]
    rows = n_ln_n[unsigned(tp + fp)] + n_ln_n[unsigned(fn + tn)]
    columns = n_ln_n[unsigned(positives)] + n_ln_n[unsigned(negatives)]
    return 2 * (cells - rows - columns + n_ln_n[unsigned(positives + negatives)])


@inline
def smoothed_precision(tp: int, fp: int, prior: float, m: float) -> float:
    return (tp + prior * m) / (tp + fp + m)


@inline
def f1(tp: int, fp: int, positives: int) -> float:
    return 2 * tp / (tp + fp + positives)
