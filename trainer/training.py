"""From labelled documents to a trained rule set."""

import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..dsl.errors import Diagnostic, InputError
from ..dsl.folder.taxonomy import Taxonomy
from ..dsl.text.texts import Content
from .corpus.document import Document, whole_text
from .corpus.labels import number_labels
from .guidance import Guidance, guided
from .matrix.names import name_texts, read_names
from .matrix.terms import build_matrix, take_hits
from .methods.boollear import train_boollear
from .methods.boollear_h import train_boollear_h
from .methods.learned import Learned, LearnedRule
from .methods.sample import Sample, Split, folds
from .methods.stacked import train_stacked
from .options import Options
from .workers import Workers


class Training(NamedTuple):
    options: Options
    sample: Sample
    learned: Learned
    texts: list[Content]
    measured: dict[int, LearnedRule]
    """By the place of each of people's rules: its matches, and its confidence if that was to be measured."""


def train(
    documents: Sequence[Document],
    taxonomy: Taxonomy,
    options: Options,
    workers: Workers,
    validation: Sequence[Document] = (),
    guidance: Guidance | None = None,
) -> Training:
    """Learn from labelled documents. Without `validation`, a scorer is fitted on out-of-fold predictions."""
    if not any(document.labels for document in documents):
        raise InputError(Diagnostic("no-labels", "no document has a label", fix='give each document "labels"'))
    sample = read_sample([*documents, *validation], taxonomy, options, workers)
    texts = [document.content for document in (*documents, *validation)]
    sample, measured = guided(sample, texts, guidance, options.analysis) if guidance else (sample, {})
    splits: Iterable[Split] = folds(sample)
    if validation:
        sample, held_out = map(sample.take, np.split(np.arange(len(sample)), [len(documents)]))
        splits = [Split(sample, held_out)]
    if options.method == "boollear":
        learned = train_boollear(sample, options, workers)
    elif options.method == "boollear-h":
        learned = train_boollear_h(sample, splits, options, workers)
    else:
        learned = train_stacked(sample, list(splits), options, workers)
    return Training(options, sample, learned, texts[: len(documents)], measured)


def read_sample(documents: Sequence[Document], taxonomy: Taxonomy, options: Options, workers: Workers) -> Sample:
    workers.report("Reading terms", 0)
    labels, texts = number_labels(documents, taxonomy), [document.content for document in documents]
    named = name_texts(taxonomy) if options.method == "stacked" else []
    named += [(-1, phrase) for phrase in options.phrases or ()]
    all_texts = texts + [text for _, text in named]
    terms, hits = build_matrix(
        all_texts,
        options.analysis,
        options.min_documents,
        options.longest_phrase,
        len(texts),
        options.stop_words,
        len(options.phrases or ()),
    )
    hits, name_hits = (take_hits(hits, rows) for rows in np.split(np.arange(len(all_texts)), [len(texts)]))
    names = read_names([owner for owner, _ in named], name_hits, terms, len(taxonomy.ids))
    checksums = np.array([zlib.crc32(whole_text(text).encode("utf-8", "replace")) for text in texts])
    workers.report("Reading terms", 1)
    return Sample(taxonomy, terms, names, hits, labels, checksums)
