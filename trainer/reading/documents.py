"""Reads the documents of a training, with the folder's corrections applied."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import chain

from ...corpus.documents.corrections import Corrections
from ...corpus.documents.document import Document
from ...corpus.documents.spooled import Corpus
from ...dsl.errors import input_error
from ...dsl.folder.generated import CORRECTIONS_FILE
from ...dsl.text.fields import checksum_of, whole_text
from ..options import Job

MOST_UNLABELLED = 100_000


def read_corpus(job: Job, has_teacher: bool) -> tuple[Corpus, Corrections]:
    corrections = Corrections(job.folder / CORRECTIONS_FILE, job.corrections)
    documents = corrections.apply(chain(job.documents, _without_labels(job.unlabelled or (), job.notes)))
    validation = () if job.validation is None else _gathered(corrections.apply(job.validation), False, job.notes)
    corpus = Corpus(_gathered(documents, has_teacher, job.notes), validation)
    corrections.new_rows()  # which refuses those that fit no document, or several
    if corrections.applied or corrections.idle:
        idle = f" Corrections that found no document: {corrections.idle:,}." * bool(corrections.idle)
        job.notes.append(f"Documents with labels from {CORRECTIONS_FILE}: {corrections.applied:,}.{idle}")
    return corpus, corrections


def _without_labels(documents: Iterable[Document], notes: list[str]) -> Iterator[Document]:
    count = 0
    for document in documents:
        count += bool(document.labels)
        yield document._replace(labels=None)
    if count:
        notes.append(f"The labels of {count:,} documents in --unlabelled were not used.")


def _gathered(documents: Iterable[Document], has_teacher: bool, notes: list[str]) -> Iterator[Document]:
    """The labelled documents and then, for a teacher, a fair sample of the others."""
    waiting = list[tuple[int, int, Document]]()
    labelled, unlabelled, file = 0, 0, ""
    for document in documents:
        if document.labels is not None:
            labelled += 1
            yield document
            continue
        unlabelled, file = unlabelled + 1, document.file
        if has_teacher and whole_text(document.content).strip():
            keep = heapq.heappush if len(waiting) < MOST_UNLABELLED else heapq.heappushpop
            keep(waiting, (-checksum_of(document.content), unlabelled, document._replace(row=None)))
    if has_teacher and not (labelled or waiting):
        raise input_error("no-text", "no document has any text", file)
    if not (labelled or has_teacher):
        fix = "for a table, try --label-column; to start without labels, give the file to --unlabelled"
        raise input_error("no-labels", 'no document has "labels"', file, fix=fix)
    if has_teacher and unlabelled > MOST_UNLABELLED:
        notes.append(f"The teacher read a sample of {MOST_UNLABELLED:,} of the {unlabelled:,} unlabelled documents.")
    elif unlabelled and not has_teacher:
        notes.append(f'Left out {unlabelled:,} documents that have no "labels".')
    yield from (document for _, _, document in sorted(waiting, key=lambda each: each[1]))
