"""Compiles the examples of a vote by meaning, and finds the centre of each category's."""

from functools import cache

import numpy as np

from ..engine.meaning import FEATURES, MeaningIndex, Points, rounded, scales_of
from ..folder.neighbours import Meaning, Neighbours
from ..folder.taxonomy import Taxonomy
from ..native.arrays import Array, Lists, list_of, lists_of, read_only, row_of_each

_NONE = Meaning("", "", 1.0, np.zeros(len(FEATURES)), np.zeros(0), np.zeros((0, 0), np.int8), np.zeros(0, np.int64))


def compile_meaning(neighbours: Neighbours | None, taxonomy: Taxonomy) -> MeaningIndex:
    """An empty index, unless the neighbours vote by meaning."""
    meaning = (neighbours and neighbours.meaning) or _NONE
    labels = neighbours.labels if neighbours and neighbours.meaning else lists_of([])

    @cache
    def with_ancestors(given: tuple[int, ...]) -> list[int]:
        return [*given, *sorted(taxonomy.with_ancestors(given) - {*given})]

    lineages = [with_ancestors(tuple(list_of(labels, i))) for i in range(len(meaning.vectors))]
    examples = _points(meaning.vectors, lists_of(lineages))
    order = np.argsort(labels.items, kind="stable")
    categories, firsts = np.unique(labels.items[order], return_index=True)
    groups = np.split(row_of_each(labels.starts)[order], firsts)[1:]
    sums = np.array([(meaning.vectors[each] * examples.scales[each, None]).sum(axis=0) for each in groups])
    own = lists_of([with_ancestors((category,)) for category in categories.tolist()])
    index = MeaningIndex(
        meaning.least_doubt,
        meaning.weights.astype(np.float64),
        meaning.mean.astype(np.float32),
        examples,
        _points(rounded(sums.reshape(len(groups), len(meaning.mean))), own),
        np.bincount(examples.labels.items, minlength=len(taxonomy.ids) * bool(lineages)).astype(np.float64),
        np.sort(meaning.checksums.astype(np.int64)),
    )
    return read_only(index)


def _points(vectors: Array, labels: Lists) -> Points:
    return Points(vectors.flatten(), scales_of(vectors), labels)
