"""Each document's nearest others, and the documents that are far from every category."""

import numpy as np
from scipy.sparse import csr_matrix

from ...dsl.native.arrays import Array
from .material import blocks_of, highest
from .teacher import Vectors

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


def strangers(fit: Array, has_label: Array) -> Array:
    """Which documents belong to no category. The labelled ones show how badly one that belongs can fit."""
    if has_label.sum() >= _FEWEST_EXAMPLES:
        worst = np.quantile(fit[has_label], 0.02)
        return fit < worst - (1 - _FAR_BESIDE_EXAMPLES) * abs(worst)
    return fit < _FAR * max(1.0, float(np.quantile(fit, 0.75)))
