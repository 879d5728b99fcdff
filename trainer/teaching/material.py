"""The corpus as sparse matrices, in which the voters find what they say of a document and a category."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix, diags

from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.native.arrays import Array, Lists, lists_of, row_of_each
from ..stages.sample import Sample

_CELLS = 1 << 22


def matrix_of(lists: Lists, width: int, values: Array | None = None) -> csr_matrix:
    values = np.ones(len(lists.items), np.float32) if values is None else np.array(values, np.float32)
    return csr_matrix((values, lists.items.copy(), lists.starts.copy()), (len(lists.starts) - 1, width))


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
    return csr_matrix(
        diags(1 / np.maximum(np.sqrt(rows.power(2) @ np.ones(len(terms))), 1e-9)) @ rows, dtype=np.float32
    )


def mentions(sample: Sample, rules: Sequence[tuple[int, tuple[int, ...]]]) -> csr_matrix:
    """By document and category: from 0 to 1, how prominent the terms are of the best of its rules that fires."""
    rows, count = _document_rows(sample), len(sample.taxonomy.ids)
    owners, terms = (
        np.array([category for category, _ in rules], np.int64),
        lists_of([[t for t in rule if t >= 0] for _, rule in rules]),
    )
    rows.data /= rows.max(axis=1).toarray().ravel()[row_of_each(rows.indptr)]
    # The real part counts a rule's terms that a document has, and the imaginary one adds up their prominence.
    found = (
        csr_matrix((1 + 1j * rows.data, rows.indices, rows.indptr), rows.shape)
        .dot(matrix_of(terms, len(sample.terms)).T)
        .tocoo()
    )
    fires = found.data.real == np.diff(terms.starts)[found.col]
    keys = found.row[fires] * np.int64(count) + owners[found.col[fires]]
    values = (found.data.imag / found.data.real)[fires]
    order = np.lexsort((-values, keys))
    keys, firsts = np.unique(keys[order], return_index=True)
    return csr_matrix((values[order][firsts], np.divmod(keys, count)), (len(sample.checksums), count), np.float32)


def highest(values: Array, count: int) -> Array:
    """A mask of the highest few in each row."""
    is_high, count = np.zeros(values.shape, bool), min(count, values.shape[1])
    np.put_along_axis(is_high, np.argpartition(values, -count, axis=1)[:, -count:], True, axis=1)
    return is_high


def blocks_of(rows: Array, width: int) -> list[Array]:
    """Parts of some rows, each small enough for a dense table of that width."""
    return [each for each in np.array_split(rows, len(rows) * width // _CELLS + 1) if len(each)]
