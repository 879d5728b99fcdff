"""The term matrix, by document and on disk."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ...corpus.parallel.scratch import Spool
from ...corpus.parallel.workers import PerThread, Workers
from ...corpus.words.stream import Stream
from ...dsl.engine.automaton import build_automaton
from ...dsl.engine.evidence import CueShape, cue_values
from ...dsl.engine.match import HAS_PATTERNS, Hits, Symbols, match, match_scratch
from ...dsl.engine.proposals import MOST_REPEATS
from ...dsl.native.arrays import Array, Lists, grouped, joined_lists, row_of_each, starts_of, take_rows, transposed
from ...dsl.native.jit import kernel
from ...dsl.text.analysis import Analysis
from ...dsl.text.patterns import Patterns
from ...dsl.text.scanner import Words
from .terms import Terms

_WORDS_A_PIECE, _DOCUMENTS_A_PIECE = 1 << 18, 1 << 14
_FILTER_SIZE = 1 << 13


class Matrix(NamedTuple):
    rows: Lists  # by document: its terms
    values: Array  # float32, beside rows.items: what a cue's weight is multiplied by
    counts: Array  # uint8, beside rows.items: how often the term occurs
    lengths: Array  # int32, by document: its number of words

    def take(self, documents: Array) -> "Matrix":
        starts, places = take_rows(self.rows.starts, documents)
        rows = Lists(starts, self.rows.items[places])
        return Matrix(rows, self.values[places], self.counts[places], self.lengths[documents])


def values_in(matrix: Matrix, documents: Array, terms: Array) -> Array:
    """By document and term, the term's value there or 0. The terms are sorted."""
    return _values_in(matrix.rows, matrix.values, documents.astype(np.int32), terms.astype(np.int32))


@kernel
def _values_in(rows: Lists, values: Array, documents: Array, terms: Array) -> Array:
    found, may_hold = np.zeros((len(documents), len(terms)), np.float32), np.zeros(_FILTER_SIZE, np.bool_)
    for term in terms:
        may_hold[term % _FILTER_SIZE] = True
    for d, document in enumerate(documents):
        for i in range(rows.starts[document], rows.starts[document + 1]):
            if may_hold[rows.items[i] % _FILTER_SIZE]:
                place = np.searchsorted(terms, rows.items[i])
                if place < len(terms) and terms[place] == rows.items[i]:
                    found[d, place] = values[i]
    return found


Finder = Callable[[Words], Hits]
"""Gives the terms of some texts. It is thread-safe."""


def term_finder(terms: Terms, analysis: Analysis) -> Finder:
    """Make a finder of the stemmed terms, and of the others, which must be single words in any letter case."""
    (starts, forms), stems, others = terms.vocabulary.spellings, int(terms.stem_of.max(initial=0)), len(terms.others)
    owners, patterns = Patterns([term.words[0] for term in terms.others], analysis).fitting(terms.forms, terms.forms)
    bounds = grouped(owners, len(terms.forms))[0].repeat(2)[1:]
    symbols = Symbols(terms.stem_of.copy(), Lists(bounds, patterns + np.int32(stems + 1)))
    symbols.stem[owners] |= HAS_PATTERNS
    stemmed = Lists(starts[: terms.learnable + 1], terms.stem_of[forms])
    spelled = joined_lists(stemmed, Lists(np.arange(others + 1), stems + 1 + np.arange(others, dtype=np.int32)))
    automaton, states = build_automaton(spelled, stems, others)
    nothing, scratch = Lists(np.zeros(0, np.int64), np.zeros(0, np.int32)), PerThread(lambda: match_scratch(automaton))
    term_of = np.full(len(automaton.failure), -1, np.int32)
    term_of[states] = np.arange(len(states))

    def find(words: Words) -> Hits:
        hits = match(words, symbols, automaton, scratch.get(), nothing)
        terms = term_of[hits.terms]
        kept = terms >= 0
        return Hits(starts_of(kept)[hits.starts], terms[kept], hits.counts[kept], hits.firsts[kept], hits.lengths)

    return find


def find_rows(find: Finder, stream: Stream, documents: int, shape: CueShape, workers: Workers) -> Matrix:
    word_starts = stream.words.starts[: documents + 1]
    cuts = np.unique([0, *np.searchsorted(word_starts, np.arange(0, word_starts[-1], _WORDS_A_PIECE)), documents])

    def piece(i: int) -> Matrix:
        hits = find(stream.texts(cuts[i], cuts[i + 1]))
        values, counts = cue_values(hits, shape).astype(np.float32), np.minimum(hits.counts, MOST_REPEATS)
        return Matrix(Lists(hits.starts, hits.terms), values, counts, hits.lengths)

    return _spooled(piece, range(len(cuts) - 1), workers)


def with_columns(matrix: Matrix, documents: Lists, first: int, shape: CueShape, workers: Workers) -> Matrix:
    """Add a term to the matrix for each list of documents, numbered from `first`."""
    added = transposed(documents, len(matrix.lengths))

    def piece(start: int) -> Matrix:
        numbers = np.arange(start, min(start + _DOCUMENTS_A_PIECE, len(matrix.lengths)))
        (rows, values, counts, lengths), (starts, places) = matrix.take(numbers), take_rows(added.starts, numbers)
        terms, ones = first + added.items[places], np.ones(len(places), np.int32)
        new = cue_values(Hits(starts, terms, ones, 0 * ones, lengths), shape)
        ends = rows.starts[1:][row_of_each(starts)]
        merged = Lists(rows.starts + starts, np.insert(rows.items, ends, terms))
        return Matrix(merged, np.insert(values, ends, new), np.insert(counts, ends, 1), lengths)

    return _spooled(piece, range(0, len(matrix.lengths), _DOCUMENTS_A_PIECE), workers)


def _spooled(piece: Callable[[int], Matrix], pieces: Iterable[int], workers: Workers) -> Matrix:
    spools = sizes, terms, *others = [Spool(kind) for kind in (np.int32, np.int32, np.float32, np.uint8, np.int32)]

    def keep(part: Matrix) -> None:
        for spool, array in zip(spools, (np.diff(part.rows.starts), part.rows.items, *part[1:]), strict=True):
            spool.append(array)

    workers.here.stream(piece, (), pieces, keep)
    return Matrix(Lists(starts_of(sizes.mapped()), terms.mapped()), *(each.mapped() for each in others))
