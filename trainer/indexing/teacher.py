"""What a sentence-embedding model makes of one training's documents, categories and words."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import compress

import numpy as np

from ...corpus.parallel.workers import Workers
from ...dsl.embedding.passages import passage_of
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.native.arrays import Array
from ...dsl.text.fields import Content
from .embedder import Embedder

_MOST_SYNONYMS = 5


class Teacher:
    """Its vectors are rows of length 1, in float32."""

    def __init__(
        self,
        embedder: Embedder,
        contents: Callable[[], Iterable[Content]],
        is_html: bool,
        taxonomy: Taxonomy,
        workers: Workers,
    ) -> None:
        self.embedder, self._contents, self._is_html = embedder, contents, is_html
        self._taxonomy, self._workers = taxonomy, workers

    def passages(self, is_wanted: Array) -> Iterator[str]:
        """What the model reads of some documents of the corpus."""
        contents = compress(self._contents(), is_wanted)
        return (passage_of([each] if isinstance(each, str) else each.values(), self._is_html) for each in contents)

    def documents(self, is_wanted: Array) -> Array:
        stage = "The teacher is reading the documents"
        return unit(self.embedder.vectors(lambda: self.passages(is_wanted), self._workers, stage))

    def words(self, texts: list[str], kind: str) -> Array:
        return unit(self.embedder.vectors(lambda: texts, self._workers, f"The teacher is reading {kind}"))

    @cached_property
    def categories(self) -> Array:
        return category_vectors(self.embedder, self._taxonomy, self._workers)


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
    firsts = np.searchsorted(owners, range(len(taxonomy.ids)))
    return unit(np.add.reduceat(vectors * np.array(weights, np.float32)[:, None], firsts))


def unit(vectors: Array) -> Array:
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def centred(vectors: Array) -> Array:
    """Without their mean, the cosines of any model lie around 0 for what is unrelated."""
    return unit(vectors - vectors.mean(axis=0))
