"""Plain kNN over all training documents: scikit-learn's, and one made of our own kernels."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numba
import numpy as np
from scipy.sparse import csr_matrix
from sklearn.neighbors import NearestNeighbors

from taxorule.dsl.compiler.model import Model
from taxorule.dsl.engine.evidence import cue_values
from taxorule.dsl.engine.match import match, match_scratch
from taxorule.dsl.engine.neighbours import (
    BLOCKS,
    NeighbourIndex,
    SearchScratch,
    add_nearest,
    compare,
    forget,
    search_scratch,
)
from taxorule.dsl.folder.taxonomy import Taxonomy
from taxorule.dsl.native.arrays import Array, Lists
from taxorule.dsl.tagging.lexicon import KnownWords, Lexicon
from taxorule.dsl.text.texts import encode
from taxorule.dsl.text.word_table import WordTable

_ALL = (1 << BLOCKS) - 1
_NOTHING = Lists(np.zeros(0, np.int64), np.zeros(0, np.int32))


Searcher = Callable[[list[str], int], tuple[Array, Array]]
"""From texts and k to each one's nearest training documents and their similarities."""


def textbook_search(vectorizer: Any, documents: list[dict]) -> Searcher:
    finder = NearestNeighbors(metric="cosine", algorithm="brute").fit(
        vectorizer.fit_transform([d["text"] for d in documents])
    )

    def search(texts: list[str], k: int) -> tuple[Array, Array]:
        distances, nearest = finder.kneighbors(vectorizer.transform(texts), k)
        return nearest, 1 - distances

    return search


def compiled_search(model: Model) -> Searcher:
    """The second level's own scanner, index and kernels, without its restriction."""
    lexicon, automaton, index = Lexicon(model), model.tables.automaton, model.tables.neighbours
    vocabulary, matching, searching = KnownWords(lexicon), match_scratch(automaton), search_scratch(index)
    table = WordTable(vocabulary.learn, model.settings.analysis, sieve=lexicon.sieve)

    def search(texts: list[str], k: int) -> tuple[Array, Array]:
        parts = []
        for words in map(table.words, encode(texts)):
            hits = match(words, vocabulary.symbols, automaton, matching, _NOTHING)
            parts.append(
                _search(hits.starts, hits.terms, cue_values(hits, model.tables.sources.cue_shape), index, searching, k)
            )
        return tuple(map(np.concatenate, zip(*parts, strict=True)))

    return search


class PlainKnn:
    """The best label wins, and any other with a large enough share. That and k are chosen by leaving one out."""

    def __init__(self, search: Searcher, documents: list[dict], taxonomy: Taxonomy) -> None:
        self.search = search
        self._labels, self._lineages = np.zeros((len(documents), len(taxonomy.ids))), np.eye(len(taxonomy.ids))
        for row, document in zip(self._labels, documents, strict=True):
            row[[taxonomy.number[label] for label in document["labels"]]] = 1
        for category, row in enumerate(self._lineages):
            row[list(taxonomy.with_ancestors([category]))] = 1
        found, truth = self.search([each["text"] for each in documents], 46), self._labels @ self._lineages > 0

        def f1(setting: tuple[int, float]) -> float:
            said = self._vote(*(each[:, 1 : 1 + setting[0]] for each in found), setting[1])
            return (said & truth).sum() / (said.sum() + truth.sum())

        self.k, self._share = max(product((1, 5, 15, 45), (0.3, 0.4, 0.5, 2)), key=f1)

    def predict(self, texts: list[str]) -> Array:
        return self._vote(*self.search(texts, self.k), self._share)

    def _vote(self, nearest: Array, similarities: Array, share: float) -> Array:
        starts = np.arange(len(nearest) + 1) * nearest.shape[1]
        weights = csr_matrix((similarities.ravel(), nearest.ravel(), starts), (len(nearest), len(self._labels)))
        votes = weights @ self._labels
        chosen = votes > share * similarities.sum(axis=1, keepdims=True)
        chosen[np.arange(len(votes)), votes.argmax(axis=1)] = True
        return chosen @ self._lineages > 0


@numba.njit
def _search(
    starts: Array, terms: Array, values: Array, index: NeighbourIndex, search: SearchScratch, k: int
) -> tuple[Array, Array]:
    nearest, similarities = np.zeros((len(starts) - 1, k), np.int32), np.zeros((len(starts) - 1, k))
    for d in range(len(nearest)):
        compare(terms[starts[d] : starts[d + 1]], values[starts[d] : starts[d + 1]], _ALL, index, search)
        for i in range(add_nearest(len(index.members.starts) - 2, index, search, nearest[d], 0)):
            similarities[d, i] = search.similarities[nearest[d, i]]
        forget(_ALL, index, search)
    return nearest, similarities
