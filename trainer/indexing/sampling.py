"""Reads a corpus, the names of its categories and people's tests into one matrix of terms."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...corpus.documents.document import Document
from ...corpus.documents.labels import Labels, ResolvedLabels
from ...corpus.documents.spooled import PEOPLE, Corpus
from ...corpus.parallel.workers import Workers
from ...corpus.taxonomies.subjects import subject_of
from ...corpus.words.stop_words import NEGATORS, foreign_stop_words, stop_words
from ...corpus.words.stream import Stream, frequencies_of, read_stream
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.folder.weights import ADDITIVE, GATED
from ...dsl.language.syntax import Example
from ...dsl.native.arrays import Array, Lists, lists_by, lists_of
from ...dsl.tagging.probe import matching_documents
from ...dsl.text.clitics import without_possessive
from ...dsl.text.fields import Content, whole_text
from ...dsl.text.markup import without_markup
from ...dsl.text.scanner import Words
from ..options import LANGUAGE, LONGEST_PHRASE, MIN_DOCUMENTS, PHRASES, STOP_WORDS, Options
from .families import find_families
from .names import Speller, readings_of
from .patterns import with_affixes, with_exact_terms
from .private import PrivateWords
from .rows import find_rows, term_finder, with_columns
from .sample import Examples, Sample
from .terms import Terms
from .variants import Variants, is_telling
from .vocabulary import Choice, choose_vocabulary, masses_of, with_phrases
from .word_list import word_list

_STAGE = "Reading terms"
_USUAL_MIN_DOCUMENTS = 2


class Read(NamedTuple):
    sample: Sample
    stream: Stream
    counts: Array
    """By form: how many texts have it, or 0 for a private one."""


def read_sample(
    corpus: Corpus,
    labels: Labels,
    taxonomy: Taxonomy,
    options: Options,
    workers: Workers,
    tests: Sequence[tuple[str, Example]] = (),
) -> Read:
    """The documents are followed by the examples, the names' readings and the given phrases, whose terms all count."""
    count = len(corpus)
    phrases = options[PHRASES] or ()
    analysis = options.analysis
    is_gated = options.method.is_rules_first
    examples, texts = _examples(taxonomy, tests, count) if is_gated else (_examples_of([], taxonomy, count), [])
    readings, stops = readings_of(taxonomy) if is_gated else [], _stop_words(options)
    private, variants = PrivateWords(analysis), Variants(stops)

    def batches() -> Iterator[list[Content]]:
        read = 0
        for batch in corpus.batches():
            workers.report(_STAGE, 0.5 * read / count)
            read += len(batch)
            for text in map(whole_text, batch):
                private.add(text := without_markup(text) if analysis.html else text)
                if is_gated:
                    variants.add(text)
            yield batch
        yield [*texts, *(reading.text for reading in readings), *phrases]

    stream, rows = read_stream(batches(), analysis, workers), count + len(texts)
    counts, is_stop = _public_counts(stream, private, count), _are_in(stops, stream.forms)
    takes_all_words = is_gated and options[STOP_WORDS] is None
    choice = Choice(
        min_documents=options[MIN_DOCUMENTS] or (1 if is_gated else _USUAL_MIN_DOCUMENTS),
        longest_phrase=options[LONGEST_PHRASE],
        is_stop=is_stop | foreign_stop_words(stream, is_stop) if takes_all_words else is_stop,
        is_barred=counts == 0,
        is_negator=_are_in(NEGATORS, stream.forms),
        takes_all_words=takes_all_words,
    )
    vocabulary = with_phrases(choose_vocabulary(stream, choice, count, workers), stream, len(phrases))
    workers.report(_STAGE, 0.8)
    terms = Terms(vocabulary, stream.forms, stream.stem_of, len(vocabulary.is_plain))
    words, shape = word_list(analysis) if is_gated else None, (GATED if is_gated else ADDITIVE).cue_shape
    if words is not None:
        named = {stream.forms[form] for form in stream.words.numbers[stream.words.starts[count] :].tolist()}
        terms = with_affixes(terms, stream, choice.is_barred | choice.is_stop, words.common | named, analysis)
        terms = with_exact_terms(terms, stream, choice.is_barred)
    find = term_finder(terms, analysis)
    matrix, families, names = find_rows(find, stream, rows, shape, workers), np.zeros(0, np.int32), []
    if words is not None:
        speller = Speller(taxonomy, analysis, stops, words.is_everyday)
        of_names = {term for reading in readings for term in speller.variants(reading.text).values()}
        tried = sorted({*of_names, *variants.common()})
        matches = zip(tried, matching_documents(tried, chain(corpus.texts(), texts), analysis), strict=True)
        if kept := {term: found for term, found in matches if term in of_names or is_telling(found, labels.given)}:
            matrix = with_columns(matrix, lists_of(list(kept.values())), len(terms), shape, workers)
        held = Lists(*find(Words(*vocabulary.spellings))[:2])
        parts = held.where(held.items < terms.learnable)
        terms = replace(terms.with_others(list(kept)), parts=parts)
        terms = replace(terms, background=words.background(terms))
        names = speller.names(readings, find(stream.texts(rows, rows + len(readings))), terms)
        families = find_families(Lists(matrix.rows.starts[: count + 1], matrix.rows.items), terms)
    workers.report(_STAGE, 1)
    sample = Sample(
        taxonomy=taxonomy,
        terms=terms,
        names=names,
        examples=examples,
        matrix=matrix,
        labels=labels,
        checksums=corpus.checksums,
        learned_from=corpus.learned_from,
        members=np.arange(count, dtype=np.int32),
        families=families,
        is_real=corpus.origins == PEOPLE,
    )
    return Read(sample, stream, counts)


def plain_sample(documents: Iterable[Document], taxonomy: Taxonomy, options: Options, workers: Workers) -> Sample:
    corpus = Corpus(documents)
    return read_sample(corpus, ResolvedLabels(corpus, taxonomy).numbered(taxonomy), taxonomy, options, workers).sample


def _stop_words(options: Options) -> frozenset[str]:
    if options[STOP_WORDS] is None:
        return stop_words(options[LANGUAGE])
    return frozenset(word for each in options[STOP_WORDS] for word in options.analysis.words(each))


def _are_in(words: frozenset[str], forms: list[str]) -> Array:
    return np.array([without_possessive(form) in words for form in forms], bool)


def _public_counts(stream: Stream, private: PrivateWords, documents: int) -> Array:
    """What people wrote after the `documents` is in the folder already, so none of its words is private."""
    counts = frequencies_of(stream.words, np.arange(len(stream.forms), dtype=np.int32), masses_of(stream.words))[0][:-1]
    is_private = private.among(stream.forms, counts)
    is_private[stream.words.numbers[stream.words.starts[documents] :]] = False
    return counts * ~is_private


_NAME, _WANTED, _UNWANTED = range(3)


def _examples(taxonomy: Taxonomy, tests: Sequence[tuple[str, Example]], first: int) -> tuple[Examples, list[Content]]:
    """The examples, whose rows start at `first`, and their texts."""
    listed: list[tuple[int, int, Content]] = [
        (_NAME, category, subject)
        for category, (name, synonyms) in enumerate(zip(taxonomy.names, taxonomy.synonyms, strict=True))
        for subject in dict.fromkeys(map(subject_of, (name, *synonyms)))
        if any(map(str.isalpha, subject))
    ]
    listed += ((_WANTED if test.wanted else _UNWANTED, taxonomy.number[c], test.fields) for c, test in tests)
    return _examples_of([each[:2] for each in listed], taxonomy, first), [text for _, _, text in listed]


def _examples_of(listed: list[tuple[int, int]], taxonomy: Taxonomy, first: int) -> Examples:
    def lists(pairs: Iterable[tuple[int, int]]) -> Lists:
        categories, rows = np.array(list(pairs), np.int32).reshape(-1, 2).T
        return lists_by(categories, rows, len(taxonomy.ids))

    rows = [(kind, category, row) for row, (kind, category) in enumerate(listed, first)]
    return Examples(
        lists((c, row) for kind, c, row in rows if kind == _NAME),
        lists((each, row) for kind, c, row in rows if kind != _UNWANTED for each in taxonomy.with_ancestors([c])),
        lists((each, row) for kind, c, row in rows if kind == _UNWANTED for each in taxonomy.with_descendants(c)),
    )
