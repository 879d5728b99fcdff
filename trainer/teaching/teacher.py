"""What a sentence-embedding model makes of a corpus: a vector for each document, category and common word."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.native.arrays import Array
from ...dsl.text.fields import Content
from ...dsl.text.markup import without_markup
from ..corpus.document import whole_text
from ..embedding.embedder import Embedder
from ..matrix.postings import frequencies_in
from ..running.workers import Workers
from ..stages.sample import Sample

_MOST_WORDS, _MOST_SYNONYMS = 5000, 5


class Vectors(NamedTuple):
    """Rows of length 1, in float32."""

    documents: Array
    categories: Array
    words: Array
    word_terms: Array
    """The term that each row of `words` stands for."""


def embed(
    embedder: Embedder, sample: Sample, contents: Callable[[], Iterable[Content]], is_html: bool, workers: Workers
) -> Vectors:
    def texts() -> Iterable[str]:
        return (without_markup(text) if is_html else text for text in map(whole_text, contents()))

    terms, (spellings, is_plain, is_unspaced, *_) = sample.terms, sample.terms.vocabulary
    counts = frequencies_in(sample.matrix.rows, sample.members, len(terms))[: terms.learnable]
    counts = counts * (is_plain & (np.diff(spellings.starts) == 1 + is_unspaced))[: terms.learnable]
    common = np.argsort(-counts, kind="stable")[: min(_MOST_WORDS, np.count_nonzero(counts))]
    words = ["".join(terms[term].words) for term in common.tolist()]
    return Vectors(
        unit(embedder.vectors(texts, workers, "The teacher is reading the documents")),
        category_vectors(embedder, sample.taxonomy, workers),
        unit(embedder.vectors(lambda: words, workers, "The teacher is reading their words")),
        common,
    )


def category_vectors(embedder: Embedder, taxonomy: Taxonomy, workers: Workers) -> Array:
    """A category's name, its path and its synonyms together count the same, and a description more."""
    texts: list[tuple[int, float, str]] = []
    for category, (name, synonyms) in enumerate(zip(taxonomy.names, taxonomy.synonyms, strict=True)):
        path, description = (taxonomy.named_path(category)), taxonomy.descriptions[category]
        texts += [(category, 1, name), (category, 1, " > ".join(path))]
        texts += [(category, 2, description), (category, 1, f"{name}: {description}")] * bool(description)
        texts += ((category, 1 / min(len(synonyms), _MOST_SYNONYMS), each) for each in synonyms[:_MOST_SYNONYMS])
    owners, weights, wordings = zip(*texts, strict=True)
    vectors = embedder.vectors(lambda: wordings, workers, "The teacher is reading the taxonomy")
    return unit(
        np.add.reduceat(
            vectors * np.array(weights, np.float32)[:, None], np.searchsorted(owners, range(len(taxonomy.ids)))
        )
    )


def unit(vectors: Array) -> Array:
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
