"""From labelled documents to a trained rule set."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..dsl.errors import Diagnostic, InputError
from ..dsl.folder.taxonomy import Taxonomy
from ..dsl.text.texts import Content
from ..dsl.text.words import split_words
from .corpus.document import Document
from .corpus.labels import Labels, ResolvedLabels
from .corpus.spooled import Corpus
from .guidance import Guidance, guided
from .matrix.names import name_texts, read_names
from .matrix.rows import find_rows, term_finder
from .matrix.stop_words import stop_words
from .matrix.stream import read_stream
from .matrix.terms import Terms
from .matrix.vocabulary import choose_vocabulary, with_phrases
from .methods.boollear import train_boollear
from .methods.boollear_h import train_boollear_h
from .methods.learned import Learned, LearnedRule
from .methods.sample import Sample, Split, folds
from .methods.stacked import train_stacked
from .methods.stages import Stages
from .methods.vprsvm_rknn import train_vprsvm_rknn
from .options import Options
from .running.checkpoints import Checkpoints
from .running.workers import Workers

_READING = "Reading terms"


class Training(NamedTuple):
    options: Options
    corpus: Corpus
    sample: Sample
    learned: Learned
    measured: dict[int, LearnedRule]
    """By the place of each of people's rules: its matches, and its confidence if that was to be measured."""
    checkpoints: Checkpoints

    def texts(self) -> Iterator[Content]:
        return islice(self.corpus.texts(), len(self.sample))


def train(
    corpus: Corpus, labels: Labels, taxonomy: Taxonomy, options: Options, workers: Workers, guidance: Guidance
) -> Training:
    """Without documents to validate on, a scorer is fitted on out-of-fold predictions."""
    if not labels.given.starts[corpus.learned_from]:
        raise InputError(Diagnostic("no-labels", "no document has a label", fix='give each document "labels"'))
    whole = read_sample(corpus, labels, taxonomy, options, workers)
    whole, measured = guided(whole, corpus.texts(), guidance, options.analysis, workers) if guidance else (whole, {})
    sample, validation = map(whole.take, np.split(whole.members, [corpus.learned_from]))
    splits, stages = [Split(sample, validation)] if len(validation) else folds(sample), Stages(whole, options, workers)
    if options.method == "boollear":
        learned = train_boollear(sample, options, stages)
    elif options.method == "boollear-h":
        learned = train_boollear_h(sample, splits, options, stages)
    else:
        learned = (train_stacked if options.method == "stacked" else train_vprsvm_rknn)(sample, splits, options, stages)
    if learned.neighbours:
        learned.neighbours.ids[:] = map(str, islice(corpus.ids(), len(sample)))
    return Training(options, corpus, sample, learned, measured, stages.checkpoints)


def read_sample(corpus: Corpus, labels: Labels, taxonomy: Taxonomy, options: Options, workers: Workers) -> Sample:
    """The categories' names and the given phrases follow the documents, and their terms are kept however rare."""
    count, phrases = len(corpus), options.phrases or ()
    named = [*(name_texts(taxonomy) if options.method == "stacked" else ()), *((-1, phrase) for phrase in phrases)]

    def batches() -> Iterator[list[Content]]:
        read = 0
        for batch in corpus.batches():
            workers.report(_READING, 0.5 * read / count)
            read += len(batch)
            yield batch
        yield [text for _, text in named]

    stream = read_stream(batches(), options.analysis, workers)
    if options.stop_words is None:
        stops = stop_words(options.language)
    else:
        stops = {word for each in options.stop_words for word in split_words(each)}
    vocabulary = choose_vocabulary(stream, stops, options.min_documents, options.longest_phrase, count, workers)
    vocabulary = with_phrases(vocabulary, stream, len(phrases))
    workers.report(_READING, 0.8)
    terms, find = (
        Terms(vocabulary, stream.forms, stream.stem_of, len(vocabulary.is_plain)),
        term_finder(stream, vocabulary),
    )
    matrix = find_rows(find, stream.words.starts[: count + 1], workers)
    names = read_names([owner for owner, _ in named], find(count, count + len(named)), terms, len(taxonomy.ids))
    workers.report(_READING, 1)
    members = np.arange(count, dtype=np.int32)
    return Sample(taxonomy, terms, names, matrix, labels, corpus.checksums, corpus.learned_from, members)


def plain_sample(documents: Iterable[Document], taxonomy: Taxonomy, options: Options, workers: Workers) -> Sample:
    corpus = Corpus(documents)
    return read_sample(corpus, ResolvedLabels(corpus, taxonomy).numbered(taxonomy), taxonomy, options, workers)
