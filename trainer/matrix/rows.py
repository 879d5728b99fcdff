"""The term matrix, by document and on disk."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ...dsl.engine.automaton import build_automaton
from ...dsl.engine.evidence import cue_values
from ...dsl.engine.match import Hits, Symbols, match, match_scratch
from ...dsl.engine.proposals import MOST_REPEATS
from ...dsl.native.arrays import Array, Lists, row_of_each, starts_of, take_rows, transposed
from ...dsl.text.scanner import Words
from ..running.scratch import Spool
from ..running.workers import PerThread, Workers
from .stream import Stream
from .terms import Terms

_WORDS_A_PIECE, _DOCUMENTS_A_PIECE = 1 << 18, 1 << 14
_TYPICAL_FIRST = 20  # stands in for where a person's cue first occurs


class Matrix(NamedTuple):
    rows: Lists  # by document: its terms
    values: Array  # float32, beside rows.items: what a cue's weight is multiplied by
    counts: Array  # uint8, beside rows.items: how often the term occurs
    lengths: Array  # int32, by document: its number of words

    def take(self, documents: Array) -> "Matrix":
        starts, places = take_rows(self.rows.starts, documents)
        return Matrix(
            Lists(starts, self.rows.items[places]), self.values[places], self.counts[places], self.lengths[documents]
        )


Finder = Callable[[Words], Hits]
"""Gives the terms of some texts. It is thread-safe."""


def stemmed_finder(terms: Terms) -> Finder:
    starts, forms = terms.vocabulary.spellings
    return _finder(Lists(starts[: terms.learnable + 1], forms[: starts[terms.learnable]]), terms.stem_of, 0)


def term_finder(terms: Terms) -> Finder:
    """Make a finder of the stemmed terms and of the exact ones."""
    stemmed, (starts, forms) = stemmed_finder(terms), terms.vocabulary.spellings
    if not len(terms.bases):
        return stemmed
    spelled = Lists(np.arange(len(terms.bases) + 1), forms[starts[terms.learnable] :])
    symbol_of = np.zeros(len(terms.stem_of), np.int32)
    symbol_of[spelled.items] = spelled.starts[1:]
    exact = _finder(spelled, symbol_of, terms.learnable)

    def find(words: Words) -> Hits:
        first, second = stemmed(words), exact(words)
        ends = first.starts[1:][row_of_each(second.starts)]
        found, counts, firsts = (np.insert(a, ends, b) for a, b in zip(first[1:4], second[1:4], strict=True))
        return Hits(first.starts + second.starts, found, counts, firsts, first.lengths)

    return find


def _finder(spellings: Lists, symbol_of: Array, first: int) -> Finder:
    """The terms are numbered from `first`."""
    spelled = Lists(spellings.starts, symbol_of[spellings.items])
    automaton, states = build_automaton(spelled, int(symbol_of.max(initial=0)), 0)
    nothing, scratch = Lists(np.zeros(0, np.int64), np.zeros(0, np.int32)), PerThread(lambda: match_scratch(automaton))
    term_of = np.full(len(automaton.failure), -1, np.int32)
    term_of[states] = first + np.arange(len(states))

    def find(words: Words) -> Hits:
        hits = match(words, Symbols(symbol_of, nothing), automaton, scratch.get(), nothing)
        terms = term_of[hits.terms]
        kept = terms >= 0
        return Hits(starts_of(kept)[hits.starts], terms[kept], hits.counts[kept], hits.firsts[kept], hits.lengths)

    return find


def find_rows(find: Finder, stream: Stream, documents: int, workers: Workers) -> Matrix:
    word_starts = stream.words.starts[: documents + 1]
    cuts = np.unique([0, *np.searchsorted(word_starts, np.arange(0, word_starts[-1], _WORDS_A_PIECE)), documents])

    def piece(i: int) -> Matrix:
        hits = find(stream.texts(cuts[i], cuts[i + 1]))
        values, counts = cue_values(hits).astype(np.float32), np.minimum(hits.counts, MOST_REPEATS)
        return Matrix(Lists(hits.starts, hits.terms), values, counts, hits.lengths)

    return _spooled(piece, range(len(cuts) - 1), workers)


def with_columns(matrix: Matrix, documents: Lists, first: int, workers: Workers) -> Matrix:
    """Add a term to the matrix for each list of documents, numbered from `first`."""
    added = transposed(documents, len(matrix.lengths))

    def piece(start: int) -> Matrix:
        numbers = np.arange(start, min(start + _DOCUMENTS_A_PIECE, len(matrix.lengths)))
        (rows, values, counts, lengths), (starts, places) = matrix.take(numbers), take_rows(added.starts, numbers)
        terms, ones = first + added.items[places], np.ones(len(places), np.int32)
        new = cue_values(Hits(starts, terms, ones, _TYPICAL_FIRST * ones, lengths))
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
