"""What a sentence-embedding model makes of a corpus: a vector for each document, category and common word."""

from typing import NamedTuple

import numpy as np

from ...dsl.native.arrays import Array
from ..embedding.teacher import Teacher
from ..matrix.postings import frequencies_in
from ..stages.sample import Sample

_MOST_WORDS = 5000


class Vectors(NamedTuple):
    """Rows of length 1, in float32."""

    documents: Array
    categories: Array
    words: Array
    word_terms: Array
    """The term that each row of `words` stands for."""


def embed(teacher: Teacher, sample: Sample) -> Vectors:
    terms, (spellings, is_plain, is_unspaced, *_) = sample.terms, sample.terms.vocabulary
    counts = frequencies_in(sample.matrix.rows, sample.members, len(terms))[: terms.learnable]
    counts = counts * (is_plain & (np.diff(spellings.starts) == 1 + is_unspaced))[: terms.learnable]
    common = np.argsort(-counts, kind="stable")[: min(_MOST_WORDS, np.count_nonzero(counts))]
    words = ["".join(terms[term].words) for term in common.tolist()]
    documents = teacher.documents(np.ones(len(sample.checksums), bool))
    return Vectors(documents, teacher.categories, teacher.words(words, "their words"), common)
