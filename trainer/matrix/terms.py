"""The term matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...dsl.arrays import Array, Lists, starts_of, take_rows
from ...dsl.engine.automaton import build_automaton
from ...dsl.engine.match import Hits, Symbols, match, match_scratch
from ...dsl.language.syntax import Term
from ...dsl.text.analysis import Analysis
from ...dsl.text.texts import Content
from ...dsl.text.words import split_words
from .stop_words import stop_words
from .stream import read_stream
from .vocabulary import Vocabulary, choose_vocabulary, with_phrases


@dataclass(frozen=True)
class Terms:
    """The columns of the matrix."""

    vocabulary: Vocabulary
    forms: list[str]
    stem_of: Array
    """By form."""
    learnable: int
    """Later columns stand for what people wrote."""
    _made: dict[int, Term] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.vocabulary.is_plain)

    def with_columns(self, count: int) -> "Terms":
        (starts, forms), is_plain, is_unspaced = self.vocabulary
        new = np.arange(count)
        spellings = Lists(np.append(starts, starts[-1] + 1 + new), np.append(forms, len(self.forms) + new))
        vocabulary = Vocabulary(spellings, np.pad(is_plain, (0, count)), np.pad(is_unspaced, (0, count)))
        return Terms(vocabulary, [*self.forms, *(f"#{i}" for i in new)], np.pad(self.stem_of, (0, count)), len(self))

    def __getitem__(self, term: int) -> Term:
        if term not in self._made:
            starts, forms = self.vocabulary.spellings
            words = forms[starts[term] : starts[term + 1]].tolist()
            self._made[term] = Term(tuple(self.forms[form] for form in words))
        return self._made[term]

    def stems(self, term: int) -> tuple[int, ...]:
        starts, forms = self.vocabulary.spellings
        return tuple(self.stem_of[forms[starts[term] : starts[term + 1]]].tolist())


class TermMatrix(NamedTuple):
    terms: Terms
    hits: Hits
    """With the numbers of `terms`."""


def build_matrix(
    texts: Sequence[Content],
    analysis: Analysis,
    min_documents: int,
    longest_phrase: int,
    documents: int | None = None,
    stop_list: Sequence[str] | None = None,
    phrases: int = 0,
) -> TermMatrix:
    """Texts after the first `documents` are names, whose terms are kept however rare they are.

    The last `phrases` of them are each a term as a whole.
    """
    stream = read_stream(texts, analysis)
    vocabulary = choose_vocabulary(
        stream,
        stop_words(analysis.language)
        if stop_list is None
        else {word for each in stop_list for word in split_words(each)},
        min_documents,
        longest_phrase,
        documents or len(texts),
    )
    vocabulary = with_phrases(vocabulary, stream, phrases)
    spelled = Lists(vocabulary.spellings.starts, stream.stem_of[vocabulary.spellings.items])
    automaton, states = build_automaton(spelled, int(stream.stem_of.max()), 0)
    nothing = Lists(np.zeros(0, np.int64), np.zeros(0, np.int32))
    hits = match(stream.words, Symbols(stream.stem_of, nothing), automaton, match_scratch(automaton), nothing)
    term_of = np.full(len(automaton.failure), -1, np.int32)
    term_of[states] = np.arange(len(states))
    terms = term_of[hits.terms]
    kept = terms >= 0
    hits = Hits(starts_of(kept)[hits.starts], terms[kept], hits.counts[kept], hits.firsts[kept], hits.lengths)
    return TermMatrix(Terms(vocabulary, stream.forms, stream.stem_of, len(states)), hits)


def take_hits(hits: Hits, documents: Array) -> Hits:
    starts, places = take_rows(hits.starts, documents)
    return Hits(starts, hits.terms[places], hits.counts[places], hits.firsts[places], hits.lengths[documents])
