"""How like each document is to its neighbours, to the documents of a category, and to any category at all."""

import numpy as np
from scipy.sparse import csr_matrix

from ...dsl.native.arrays import Array, Lists, list_at
from ...dsl.native.intrinsics import unsigned
from ...dsl.native.jit import kernel
from .material import Vectors, blocks_of, highest

_NEIGHBOURS, _BEST_WORDS = 10, 10
_FAR, _FAR_BESIDE_EXAMPLES = 0.55, 0.8  # of the usual fit, and of the worst fits among labelled documents
_FEWEST_EXAMPLES = 30


def nearest(vectors: Array) -> csr_matrix:
    """A row for each vector, which averages over its nearest others."""
    found = [np.zeros((2, 0), np.int64)]
    for block in blocks_of(np.arange(len(vectors)), len(vectors)):
        rows, columns = np.nonzero(highest(vectors[block] @ vectors.T, _NEIGHBOURS + 1))
        found.append(np.stack([block[rows], columns])[:, block[rows] != columns])
    pairs = np.concatenate(found, axis=1)
    return csr_matrix((np.full(pairs.shape[1], 1 / _NEIGHBOURS), tuple(pairs)), (len(vectors),) * 2)


def fits(vectors: Vectors, neighbours: csr_matrix) -> Array:
    """By document: how well its nearest category describes it, where the corpus's best words for it get 1.

    That is the same measure for any teacher. A document's neighbours have most of the say, since one text can be odd.
    """
    own = np.zeros(len(vectors.documents))
    for block in blocks_of(np.arange(len(own)), len(vectors.categories) + len(vectors.words)):
        to_words = vectors.documents[block] @ vectors.words.T
        best = (vectors.documents[block] @ vectors.categories.T).max(axis=1)
        usual = to_words.mean(axis=1)
        top = to_words[highest(to_words, _BEST_WORDS)].reshape(len(block), -1).mean(axis=1)
        own[block] = (best - usual) / np.maximum(top - usual, 1e-6)
    share = min(1, len(own) / (100 * _NEIGHBOURS))  # in a small corpus, the nearest others are not near
    return own + share * (neighbours @ own - own * (neighbours @ np.ones(len(own))))


def out_of_scope(fit: Array, has_label: Array) -> Array:
    """Which documents belong to no category. The labelled ones show how badly one that belongs can fit."""
    if has_label.sum() >= _FEWEST_EXAMPLES:
        worst = np.quantile(fit[has_label], 0.02)
        return fit < worst - (1 - _FAR_BESIDE_EXAMPLES) * abs(worst)
    return fit < _FAR * max(1.0, float(np.quantile(fit, 0.75)))


def likeness(rows: csr_matrix, documents: Lists, weights: Array) -> Array:
    """For each category's list of documents: each one's cosine with the weighted sum of the others.

    `rows` has a vector of length 1 for each document, and `weights` is beside `documents.items`.
    """
    width = int(rows.indices.max(initial=0)) + 1
    return _likeness(Lists(rows.indptr.astype(np.int64), rows.indices), rows.data, width, documents, weights)


def dense_likeness(vectors: Array, documents: Lists, weights: Array) -> Array:
    """What `likeness` gives, for vectors without zeros."""
    cosines = np.zeros(len(weights))
    for first, end in zip(documents.starts[:-1].tolist(), documents.starts[1:].tolist(), strict=True):
        if (own := weights[first:end].astype(np.float32)).any():
            rows = vectors[documents.items[first:end]]
            total = np.einsum("i,ij", own, rows)  # no BLAS, whose sums depend on the number of threads
            products = np.einsum("ij,j", rows, total).astype(np.float64)
            squares = float(np.square(total).sum()) - 2 * own * products + own**2
            cosines[first:end] = (products - own) / np.sqrt(np.maximum(squares, 1e-3))
    return cosines


@kernel
def _likeness(rows: Lists, values: Array, width: int, documents: Lists, weights: Array) -> Array:
    cosines, total = np.zeros(len(weights)), np.zeros(width)
    for category in range(len(documents.starts) - 1):
        first, end, square = documents.starts[category], documents.starts[category + 1], 0.0
        for pair in range(first, end):
            if weights[pair] > 0:
                for i in range(rows.starts[documents.items[pair]], rows.starts[documents.items[pair] + 1]):
                    term, added = unsigned(rows.items[unsigned(i)]), weights[pair] * values[unsigned(i)]
                    square += added * (2 * total[term] + added)
                    total[term] += added
        for pair in range(first, end if square > 0 else first):
            product, own = 0.0, weights[pair]
            for i in range(rows.starts[documents.items[pair]], rows.starts[documents.items[pair] + 1]):
                product += total[unsigned(rows.items[unsigned(i)])] * values[unsigned(i)]
            cosines[pair] = max(product - own, 0.0) / np.sqrt(max(square - 2 * own * product + own * own, 1e-3))
        for pair in range(first, end):
            if weights[pair] > 0:
                for term in list_at(rows, documents.items[pair]):
                    total[unsigned(term)] = 0.0
    return cosines
