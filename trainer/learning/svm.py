"""Learns a category's cues: a linear SVM that is allowed only so many terms.

The loss is the squared hinge, under an elastic net whose L1 part rises until the budget is met. It is
solved by dual coordinate descent on the positives and on the negatives that the cues so far get
wrong. Those are found through the cues' postings, of which only so many are read. So the cost follows the size of the
category, and not that of the corpus.
"""

from typing import NamedTuple

import numpy as np

from ...dsl.native.arrays import Array, Lists, list_at, with_room
from ...dsl.native.intrinsics import high_product, unsigned
from ...dsl.native.jit import Held, helper, hold, inline, kernel
from ..indexing.index import postings_of
from ..indexing.rows import Matrix

_RIDGE = 0.5  # 1 / 2C
_L1 = 0.0045  # times the cube root of the words of a document times the categories
_MOST_CATEGORIES = 12_000  # that count there; a higher penalty would leave a small category no cue at all
_BIAS_SCALE = 0.6  # the square of the constant feature's value
_CANDIDATES = 6000  # of the positives' terms, and as many again of the negatives'
_LEAST_VALUE = 0.1  # that a term must have in a negative, to become a candidate though no positive holds it
_SEARCHES = 3  # rounds that may change the terms; two more only weigh them
_IDF_POWER, _USUAL_IDF, _MORE_DOCUMENTS = 0.7, 5, 20  # in a small corpus, a word in every document is still rare
_EPOCHS = 3
_POSTINGS_READ, _MORE_FOR_EACH_POSITIVE = 400, 50  # of one cue, in a search for negatives


class CueProblem(NamedTuple):
    """Made once for a thread. Its scratch arrays are zero between categories."""

    rows: Lists
    row_values: Array  # float32, beside rows.items
    size: int  # how many of those documents are in the postings
    postings: Lists
    posting_values: Array  # float32, beside postings.items
    scales: Array  # by term: a term with a larger scale is penalised less
    least_l1: float
    by_term: Array  # int32, scratch
    scores: Array  # by document, scratch
    is_used: Array  # bool, by document, scratch
    found: Array  # int32, a list of documents


SharedFields = tuple[Lists, Array, int, Lists, Array, Array, float]


class _Examples(NamedTuple):
    """The positives and then the hard negatives, with only their candidate terms."""

    starts: Array
    features: Array  # int32: places among the candidates
    values: Array  # float32
    duals: Array


class _Fit(NamedTuple):
    """By candidate."""

    terms: Array
    scales: Array  # 0 for one that was not chosen
    sums: Array  # the weights before the L1 penalty
    weights: Array


def cue_matrix(
    matrix: Matrix, documents: Array, scales: Array, categories: int, background: Array | float = 0
) -> SharedFields:
    """The fields of a CueProblem that threads share.

    Long texts and many categories offer more cues that look good by chance, and that each cost time in tagging.
    `background` adds to each term's documents, so that a small corpus does not take an everyday word for a rare one.
    """
    postings, values = postings_of(matrix.rows, documents, len(scales), matrix.values)
    idf = np.log((len(documents) + _MORE_DOCUMENTS + background) / (np.diff(postings.starts) + 1 + background))
    words = float(matrix.lengths[documents].sum() / max(len(documents), 1))
    least_l1 = _L1 * (words * min(categories, _MOST_CATEGORIES)) ** (1 / 3)
    scales = scales * (idf / _USUAL_IDF) ** _IDF_POWER
    return matrix.rows, matrix.values, len(documents), postings, values, scales, least_l1


@kernel
def hold_problem(problem: CueProblem) -> Held[CueProblem]:
    return hold(problem)


def new_cue_problem(matrix: SharedFields) -> Held[CueProblem]:
    documents, terms = len(matrix[0].starts) - 1, len(matrix[-2])
    by_term, found = np.zeros(terms, np.int32), np.zeros(max(documents, terms) + 1, np.int32)
    return hold_problem(CueProblem(*matrix, by_term, np.zeros(documents), np.zeros(documents, np.bool_), found))


@kernel
def learn_cues(
    held: Held[CueProblem], positives: Array, negatives: Array, unknown: Array, banned: Array, budget: int
) -> tuple[Array, Array, float]:
    """At most `budget` terms, their weights, and the bias.

    All documents in the postings are negatives too, but for the positives and the `unknown` ones.
    """
    problem = held.value
    for document in unknown:
        problem.is_used[document] = True
    room, size = _candidates(problem, positives, banned)
    batch, count = 2 * len(positives) + 60, len(positives) + len(negatives)
    documents = np.empty(count + min(problem.size, batch * (_SEARCHES + 1)), np.int32)
    for i in range(count):
        documents[i] = positives[i] if i < len(positives) else negatives[i - len(positives)]
        problem.is_used[documents[i]] = True
    starts, duals = np.zeros(len(documents) + 1, np.int64), np.zeros(len(documents))
    examples = _Examples(starts, np.empty(0, np.int32), np.empty(0, np.float32), duals)
    listed, bias, l1, fit = 0, -1.0, problem.least_l1, room
    for turn in range(_SEARCHES + 2):
        if turn < _SEARCHES:
            size = _add_candidates(problem, documents[max(listed, len(positives)) : count], room, size)
            fit = _Fit(room.terms[:size], room.scales[:size], room.sums[:size], room.weights[:size])
        examples, listed = _add_examples(problem, documents[:count], listed, fit, examples), count
        if turn == _SEARCHES:
            l1 = 0.0  # it chose the terms, and would now only shrink their weights
            _freeze_terms(fit, examples, count)
            _shrink(fit, l1)
        for epoch in range(_EPOCHS if turn else 1):
            bias = _descend(examples, count, len(positives), fit, bias, l1, _EPOCHS * turn + epoch)
            if turn < _SEARCHES:
                l1 = max(problem.least_l1, _nth_largest(np.abs(fit.sums), budget))
                _shrink(fit, l1)
        if turn <= _SEARCHES:
            hit = _sum_cues(problem, fit, positives[turn * len(positives) // (_SEARCHES + 1)], len(positives))
            count = _add_hard_negatives(problem, hit, -1 - bias if turn else 0.0, batch, documents, count)
        if turn == 0:  # with no negatives to learn from, it only served to find some
            duals[:], fit.sums[:], fit.weights[:], bias, l1 = 0.0, 0.0, 0.0, -1.0, problem.least_l1
    for document in documents[:count]:
        problem.is_used[document] = False
    for document in unknown:
        problem.is_used[document] = False
    for term in banned:
        problem.by_term[term] = 0
    for document in positives:
        for term in list_at(problem.rows, document):
            problem.by_term[unsigned(term)] = 0
    for place in range(len(fit.terms)):
        problem.by_term[fit.terms[place]] = 0
        fit.weights[place] *= fit.scales[place]
    return fit.terms, fit.weights, bias


@kernel
def _nth_largest(values: Array, n: int) -> float:
    """The value that at most n exceed, by Hoare's selection, which reorders them; or 0 if there are no more."""
    low, high = 0, len(values) - 1
    if n > high:
        return 0.0
    while low < high:
        pivot, i, j = values[(low + high) >> 1], low, high
        while i <= j:
            while values[unsigned(i)] > pivot:
                i += 1
            while values[unsigned(j)] < pivot:
                j -= 1
            if i <= j:
                values[unsigned(i)], values[unsigned(j)] = values[unsigned(j)], values[unsigned(i)]
                i, j = i + 1, j - 1
        low, high = (i if j < n else low), (j if n < i else high)
    return values[n]


@helper
def _candidates(problem: CueProblem, positives: Array, banned: Array) -> tuple[_Fit, int]:
    """The positives' most telling terms, with room for more; and their number.

    Leaves each one's place + 1 in `problem.by_term`, and -1 for their other terms and the banned ones.
    """
    tp, seen, count = problem.by_term, problem.found, 0
    for document in positives:
        for term in list_at(problem.rows, document):
            seen[unsigned(count)] = term
            count += tp[unsigned(term)] == 0
            tp[unsigned(term)] += 1
    for term in banned:
        tp[term] = 0
    merits, prior = np.empty(count), len(positives) / (problem.size + len(positives))
    for i in range(count):
        own, documents = tp[seen[i]], len(list_at(problem.postings, seen[i]))
        merit = own * abs(np.log((own + prior) / (documents + 5) / prior))
        merits[i] = merit * (problem.scales[seen[i]] > 0)
    least = _nth_largest(merits.copy(), _CANDIDATES)
    most = min(count, _CANDIDATES) + _CANDIDATES
    terms, scales, kept = np.empty(most, np.int32), np.empty(most), 0
    for i in range(count):
        term = seen[i]
        terms[kept], scales[kept] = term, problem.scales[term]
        kept += merits[i] > least
        tp[term] = kept if merits[i] > least else -1
    for term in banned:
        tp[term] = -1
    return _Fit(terms, scales, np.zeros(most), np.zeros(most)), kept


@helper
def _add_candidates(problem: CueProblem, negatives: Array, room: _Fit, size: int) -> int:
    """Add the terms that stand out in some negatives. In a short text, a word that belongs elsewhere says much."""
    for document in negatives:
        for i in range(problem.rows.starts[document], problem.rows.starts[document + 1]):
            term = unsigned(problem.rows.items[unsigned(i)])
            stands_out = problem.row_values[unsigned(i)] * problem.scales[term] >= _LEAST_VALUE
            if stands_out and not problem.by_term[term] and size < len(room.terms):
                room.terms[size], room.scales[size] = term, problem.scales[term]
                problem.by_term[term] = size = size + 1
    return size


@helper
def _add_examples(problem: CueProblem, documents: Array, listed: int, fit: _Fit, examples: _Examples) -> _Examples:
    starts, end = examples.starts, examples.starts[listed]
    size = end + 1
    for document in documents[listed:]:
        size += len(list_at(problem.rows, document))
    features, values = with_room(examples.features, size), with_room(examples.values, size)
    for example in range(listed, len(documents)):
        for i in range(problem.rows.starts[documents[example]], problem.rows.starts[documents[example] + 1]):
            place = problem.by_term[unsigned(problem.rows.items[unsigned(i)])]
            features[unsigned(end)], values[unsigned(end)] = place - 1, problem.row_values[unsigned(i)]
            end += place > 0
        for i in range(starts[example], end):
            values[unsigned(i)] *= fit.scales[unsigned(features[unsigned(i)])]
        starts[example + 1] = end
    return _Examples(starts, features, values, examples.duals)


@inline
def _freeze_terms(fit: _Fit, examples: _Examples, count: int) -> None:
    """Drop the candidates that have no weight."""
    for place in range(len(fit.terms)):
        if fit.weights[place] == 0:
            fit.sums[place] = fit.scales[place] = 0.0
    start = end = 0
    for example in range(count):
        for i in range(start, examples.starts[example + 1]):
            examples.features[end], examples.values[end] = examples.features[i], examples.values[i]
            end += fit.scales[examples.features[i]] != 0
        start, examples.starts[example + 1] = examples.starts[example + 1], end


@inline
def _shrunk(total: float, l1: float) -> float:
    return total - min(max(total, -l1), l1)


@inline
def _shrink(fit: _Fit, l1: float) -> None:
    for place in range(len(fit.sums)):
        fit.weights[place] = _shrunk(fit.sums[place], l1)


@helper
def _descend(examples: _Examples, count: int, positives: int, fit: _Fit, bias: float, l1: float, epoch: int) -> float:
    """One step for each example, in a shuffled order that is the same on every run. Returns the new bias."""
    starts, features, values, duals = examples
    order, state = np.empty(count, np.int32), epoch
    for i in range(count):
        state = state * 6364136223846793005 + 1442695040888963407
        j = high_product(state, i + 1)
        order[i] = order[j]
        order[j] = i
    for example in order:
        sign, score, square = 1.0 if example < positives else -1.0, bias, _RIDGE + _BIAS_SCALE
        for i in range(starts[example], starts[example + 1]):
            score += fit.weights[unsigned(features[unsigned(i)])] * values[unsigned(i)]
            square += values[unsigned(i)] * values[unsigned(i)]
        change = max(-duals[example], (1 - sign * score - _RIDGE * duals[example]) / square)
        if change != 0:
            duals[example] += change
            bias += sign * change * _BIAS_SCALE
            for i in range(starts[example], starts[example + 1]):
                place = unsigned(features[unsigned(i)])
                fit.sums[place] += sign * change * values[unsigned(i)]
                fit.weights[place] = _shrunk(fit.sums[place], l1)
    return bias


@helper
def _sum_cues(problem: CueProblem, fit: _Fit, near: int, positives: int) -> int:
    """Put the sums of the cues in `problem.scores`, list those documents in `problem.found`, and return their number.

    A common term counts only in the documents from about `near` on. Its weight is small, so rare ones mostly decide.
    """
    scores, found, hit = problem.scores, problem.found, 0
    most = _POSTINGS_READ + _MORE_FOR_EACH_POSITIVE * positives
    for place in range(len(fit.terms)):
        if fit.weights[place] != 0:
            weight, term = fit.weights[place] * fit.scales[place], fit.terms[place]
            first, end = problem.postings.starts[term], problem.postings.starts[term + 1]
            if end - first > most:
                first += min(np.searchsorted(problem.postings.items[first:end], near), end - first - most)
                end = first + most
            for i in range(first, end):
                document = problem.postings.items[unsigned(i)]
                found[unsigned(hit)] = document
                hit += scores[unsigned(document)] == 0
                total = scores[unsigned(document)] + weight * problem.posting_values[unsigned(i)]
                scores[unsigned(document)] = total if total != 0 else 1e-300  # zero marks one that is not listed
    return hit


@helper
def _add_hard_negatives(problem: CueProblem, hit: int, margin: float, most: int, documents: Array, count: int) -> int:
    """Add the unused documents whose cues sum highest, if that is above the margin, and clear the sums."""
    scores, found = problem.scores, problem.found
    sums, hard = np.empty(hit + 1), 0
    for document in found[:hit]:
        found[unsigned(hard)], sums[unsigned(hard)] = document, scores[unsigned(document)]
        hard += (scores[unsigned(document)] > margin) & ~problem.is_used[unsigned(document)]
        scores[unsigned(document)] = 0.0
    least = _nth_largest(sums[:hard].copy(), most) if hard > most else -np.inf
    end = min(count + most, len(documents))
    for i in range(hard):
        if sums[i] >= least and count < end:
            documents[count], problem.is_used[found[i]] = found[i], True
            count += 1
    return count
