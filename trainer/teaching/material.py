"""The corpus as vectors and sparse matrices, in which the voters find what they say of a document and a category."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, csr_matrix, diags

from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.native.arrays import Array, lists_of, matrix_of, row_of_each
from ..indexing.index import build_index, frequencies_in
from ..indexing.sample import Sample
from ..indexing.teacher import Teacher
from ..learning.problem import list_matches

_MOST_WORDS = 5000

_CELLS = 1 << 22


def ancestry(taxonomy: Taxonomy) -> csr_matrix:
    """A row for each category, with a 1 for each of its ancestors."""
    above = [sorted(taxonomy.with_ancestors(parents)) for parents in taxonomy.parents]
    return matrix_of(lists_of(above), len(above))


def _document_rows(sample: Sample) -> csr_matrix:
    rows = matrix_of(sample.matrix.rows, len(sample.terms), sample.matrix.values)
    return csr_matrix(rows[: len(sample.checksums)])


def weighted_terms(sample: Sample) -> csr_matrix:
    """A row of length 1 for each document of the corpus, in which its rare and prominent terms weigh most."""
    terms, rows = sample.terms, _document_rows(sample)
    counts = np.bincount(rows.indices, minlength=len(terms))
    is_used = (np.arange(len(terms)) < terms.learnable) & (counts > 1)
    is_used[: terms.learnable] &= terms.vocabulary.is_plain[: terms.learnable]
    rows.data *= (np.log(len(rows.indptr) / (counts + 1)) * is_used)[rows.indices]
    rows.eliminate_zeros()
    lengths = np.sqrt(rows.power(2) @ np.ones(len(terms)))
    return csr_matrix(diags(1 / np.maximum(lengths, 1e-9)) @ rows, dtype=np.float32)


def mentions(sample: Sample, rules: Sequence[tuple[int, tuple[int, ...]]]) -> csr_matrix:
    """By document and category: from 0 to 1, how prominent the terms are of the best of its rules that fires."""
    rows, count = _document_rows(sample), len(sample.taxonomy.ids)
    owners = np.array([category for category, _ in rules], np.int64)
    terms = lists_of([[t for t in rule if t >= 0] for _, rule in rules])
    rows.data /= rows.max(axis=1).toarray().ravel()[row_of_each(rows.indptr)]
    index = build_index(sample.matrix.rows, np.arange(len(sample.checksums), dtype=np.int32), len(sample.terms))
    starts, documents = list_matches(index, terms)
    fired, sums = row_of_each(starts), rows @ matrix_of(terms, len(sample.terms)).T
    keys = documents * np.int64(count) + owners[fired]
    values = values_at(sums, documents, fired) / np.diff(terms.starts)[fired].astype(np.float32)
    order = np.lexsort((-values, keys))
    keys, firsts = np.unique(keys[order], return_index=True)
    return csr_matrix((values[order][firsts], np.divmod(keys, count)), (len(sample.checksums), count), np.float32)


def values_at(matrix: Any, rows: Array, columns: Array) -> Array:
    matrix = csr_array(matrix)
    matrix.sort_indices()
    return matrix[rows, columns] if len(rows) else matrix.data[:0]


def highest(values: Array, count: int) -> Array:
    """A mask of the highest few in each row."""
    is_high, count = np.zeros(values.shape, bool), min(count, values.shape[1])
    np.put_along_axis(is_high, np.argpartition(values, -count, axis=1)[:, -count:], True, axis=1)
    return is_high


def blocks_of(rows: Array, width: int) -> list[Array]:
    """Parts of some rows, each small enough for a dense table of that width."""
    return [each for each in np.array_split(rows, len(rows) * width // _CELLS + 1) if len(each)]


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
