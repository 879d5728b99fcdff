"""Labelled documents in the form that learners read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...dsl.arrays import Array, Lists, take_lists, transposed
from ...dsl.engine.match import Hits
from ...dsl.folder.taxonomy import Taxonomy
from ..corpus.labels import Labels
from ..matrix.index import Index, build_index
from ..matrix.names import Names
from ..matrix.terms import Terms, take_hits

FOLDS = 3


@dataclass(frozen=True)
class Sample:
    taxonomy: Taxonomy
    terms: Terms
    names: list[Names]
    hits: Hits
    labels: Labels
    checksums: Array
    """Of each document's text."""

    def __len__(self) -> int:
        return len(self.checksums)

    @cached_property
    def index(self) -> Index:
        return build_index(self.hits, len(self.terms))

    @cached_property
    def _positives(self) -> Lists:
        return transposed(self.labels.true, len(self.taxonomy.ids))

    @cached_property
    def sizes(self) -> Array:
        """How many documents each category has, with those of its descendants."""
        return np.diff(self._positives.starts)

    def positives(self, category: int) -> Array:
        starts, documents = self._positives
        return documents[starts[category] : starts[category + 1]]

    def take(self, documents: Array) -> "Sample":
        labels = Labels(*(take_lists(each, documents) for each in self.labels))
        return replace(self, hits=take_hits(self.hits, documents), labels=labels, checksums=self.checksums[documents])


class Split(NamedTuple):
    fitted: Sample
    held_out: Sample


def folds(sample: Sample) -> Iterator[Split]:
    """A text decides its fold, so that copies stay together and more documents move none."""
    fold_of = sample.checksums % FOLDS
    for fold in np.unique(fold_of):
        yield Split(sample.take(np.flatnonzero(fold_of != fold)), sample.take(np.flatnonzero(fold_of == fold)))
