"""Chooses the documents whose labels would teach the rules most.

A good one is typical of many documents that no labelled one is like, has tags of which the rules are unsure, and may
belong to a category with few examples. Each choice makes similar documents less worth choosing.
"""

import heapq
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_matrix, vstack

from ...corpus.evaluation.trained_on import TrainedOn
from ...dsl.folder.ledger import read_ledger
from ...dsl.native.arrays import Array, lists_of, matrix_of, row_of_each, take_rows
from ...dsl.tagging.probe import scorer_of
from ..bench import Bench

MOST_CONSIDERED = 100_000
_FIRST_WORDS, _LEAST_SCORE, _AT_A_TIME = 200, 0.02, 2000
_LEAST_DOUBT, _LEAST_NEED = 0.1, 0.2  # that any document is taken to have


def picks(bench: Bench) -> Iterator[int]:
    """The numbers of the documents that nobody has labelled, the most useful first."""
    store, truth, ledger = bench.index.store, bench.now.truth, read_ledger(bench.compiled.folder)
    numbers = np.unique(store.digests, return_index=True)[1]
    numbers = np.sort(numbers[np.diff(store.word_starts)[numbers] > 0][:MOST_CONSIDERED])
    if not len(numbers):
        return
    digests, scorer = store.digests[numbers], scorer_of(bench.compiled.rule_set, bench.compiled.base.part)
    is_done = TrainedOn(ledger.labelled).has(digests) | np.isin(digests, store.digests[truth.is_real])
    parts = np.array_split(numbers, len(numbers) // _AT_A_TIME + 1)
    scores = csr_matrix(vstack([scorer.score_matrix(store.contents(each), min_score=_LEAST_SCORE) for each in parts]))
    real_labels = truth.given.items[truth.is_real[row_of_each(truth.given.starts)]]
    here = np.bincount(real_labels, minlength=len(bench.taxonomy.ids))
    examples = np.maximum(here, [float(ledger.examples.get(each, 0)) for each in bench.taxonomy.ids])
    order = _in_order(_own_chances(scores, bench), examples, _terms(bench, numbers), is_done)
    yield from (int(numbers[row]) for row in order)


def _own_chances(scores: csr_matrix, bench: Bench) -> csr_matrix:
    """By document and category: the chance that it is a label itself, and not only above one."""
    own = csr_matrix(scores - scores @ matrix_of(lists_of(bench.taxonomy.children), len(bench.taxonomy.ids)).T)
    return csr_matrix(own.multiply(own > _LEAST_SCORE))


def _terms(bench: Bench, numbers: Array) -> csr_matrix:
    """A row for each document, with each stem's worth: most if it is early, and neither rare nor everywhere."""
    store = bench.index.store
    starts, places = take_rows(store.word_starts, numbers)
    rows = row_of_each(starts)
    ranks = np.arange(len(places)) - starts[rows]
    kept = ranks < _FIRST_WORDS
    cells = rows[kept], store.stem_of[store.words[places[kept]]]
    terms = csr_matrix((1 / (1 + ranks[kept] / 30), cells), (len(numbers), int(store.stem_of.max(initial=0)) + 1))
    counts = np.bincount(terms.indices)[terms.indices]
    terms.data = np.sqrt(terms.data) * np.log((len(numbers) + 1) / counts)
    lengths = np.sqrt(np.bincount(row_of_each(terms.indptr.astype(np.int64)), terms.data**2, len(numbers)))
    terms.data = (terms.data / np.repeat(lengths, np.diff(terms.indptr))) ** 2 * np.log(counts)
    return terms


def _in_order(chances: csr_matrix, examples: Array, terms: csr_matrix, is_done: Array) -> Iterator[int]:
    """A greedy choice. Worths only fall, so one that is still highest when worked out afresh is the highest."""
    seen = np.bincount(terms[np.flatnonzero(is_done)].indices, minlength=int(terms.indices.max(initial=0)) + 1) * 1.0

    def row(matrix: csr_matrix, number: int) -> tuple[Array, Array]:
        part = slice(matrix.indptr[number], matrix.indptr[number + 1])
        return matrix.indices[part], matrix.data[part]

    def worth(number: int) -> float:
        (categories, own), (stems, weights) = row(chances, number), row(terms, number)
        doubt, need = 1 - own.max(initial=0), (own / (1 + examples[categories])).sum()
        return (_LEAST_DOUBT + doubt) * (_LEAST_NEED + need) * (weights / np.sqrt(1 + seen[stems])).sum()

    waiting = [(-worth(number), number) for number in np.flatnonzero(~is_done).tolist()]
    heapq.heapify(waiting)
    while waiting:
        number = heapq.heappop(waiting)[1]
        if waiting and (entry := (-worth(number), number)) > waiting[0]:
            heapq.heappush(waiting, entry)
            continue
        categories, own = row(chances, number)
        examples[categories] += own
        seen[row(terms, number)[0]] += 1
        yield number
