"""The term matrix, by document and on disk."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ...dsl.arrays import Array, Lists, row_of_each, starts_of, take_rows, transposed
from ...dsl.engine.automaton import build_automaton
from ...dsl.engine.evidence import cue_values
from ...dsl.engine.match import Hits, Symbols, match, match_scratch
from ...dsl.text.scanner import Words
from ..running.scratch import Spool
from ..running.workers import PerThread, Workers
from .stream import Stream
from .vocabulary import Vocabulary

_WORDS_A_PIECE, _DOCUMENTS_A_PIECE = 1 << 18, 1 << 14
_TYPICAL_FIRST = 20  # stands in for where a person's cue first occurs


class Matrix(NamedTuple):
    rows: Lists  # by document: its terms
    values: Array  # float32, beside rows.items: what a cue's weight is multiplied by
    lengths: Array  # int32, by document: its number of words

    def take(self, documents: Array) -> "Matrix":
        starts, places = take_rows(self.rows.starts, documents)
        return Matrix(Lists(starts, self.rows.items[places]), self.values[places], self.lengths[documents])


def term_finder(stream: Stream, vocabulary: Vocabulary) -> Callable[[int, int], Hits]:
    """What gives the terms of the texts from one number up to another. It is thread-safe."""
    spelled = Lists(vocabulary.spellings.starts, stream.stem_of[vocabulary.spellings.items])
    automaton, states = build_automaton(spelled, int(stream.stem_of.max(initial=0)), 0)
    nothing, scratch = Lists(np.zeros(0, np.int64), np.zeros(0, np.int32)), PerThread(lambda: match_scratch(automaton))
    term_of = np.full(len(automaton.failure), -1, np.int32)
    term_of[states] = np.arange(len(states))

    def find(first: int, end: int) -> Hits:
        bounds = stream.words.starts[first : end + 1]
        words = Words(bounds - bounds[0], stream.words.numbers[bounds[0] : bounds[-1]])
        hits = match(words, Symbols(stream.stem_of, nothing), automaton, scratch.get(), nothing)
        terms = term_of[hits.terms]
        kept = terms >= 0
        return Hits(starts_of(kept)[hits.starts], terms[kept], hits.counts[kept], hits.firsts[kept], hits.lengths)

    return find


def find_rows(find: Callable[[int, int], Hits], word_starts: Array, workers: Workers) -> Matrix:
    documents = len(word_starts) - 1
    cuts = np.unique([0, *np.searchsorted(word_starts, np.arange(0, word_starts[-1], _WORDS_A_PIECE)), documents])

    def piece(i: int) -> Matrix:
        hits = find(cuts[i], cuts[i + 1])
        return Matrix(Lists(hits.starts, hits.terms), cue_values(hits).astype(np.float32), hits.lengths)

    return _spooled(piece, range(len(cuts) - 1), workers)


def with_columns(matrix: Matrix, documents: Lists, first: int, workers: Workers) -> Matrix:
    """With a term for each list of documents, numbered from `first`."""
    added = transposed(documents, len(matrix.lengths))

    def piece(start: int) -> Matrix:
        numbers = np.arange(start, min(start + _DOCUMENTS_A_PIECE, len(matrix.lengths)))
        (rows, values, lengths), (starts, places) = matrix.take(numbers), take_rows(added.starts, numbers)
        terms, ones = first + added.items[places], np.ones(len(places), np.int32)
        new = cue_values(Hits(starts, terms, ones, _TYPICAL_FIRST * ones, lengths))
        ends = rows.starts[1:][row_of_each(starts)]
        return Matrix(
            Lists(rows.starts + starts, np.insert(rows.items, ends, terms)), np.insert(values, ends, new), lengths
        )

    return _spooled(piece, range(0, len(matrix.lengths), _DOCUMENTS_A_PIECE), workers)


def _spooled(piece: Callable[[int], Matrix], pieces: Iterable[int], workers: Workers) -> Matrix:
    spools = sizes, terms, values, lengths = [Spool(kind) for kind in (np.int32, np.int32, np.float32, np.int32)]

    def keep(part: Matrix) -> None:
        for spool, array in zip(spools, (np.diff(part.rows.starts), part.rows.items, *part[1:]), strict=True):
            spool.append(array)

    workers.here.stream(piece, (), pieces, keep)
    return Matrix(Lists(starts_of(sizes.mapped()), terms.mapped()), values.mapped(), lengths.mapped())
