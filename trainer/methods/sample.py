"""Labelled documents in the form that learners read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...dsl.arrays import Array, Lists, take_lists, transposed
from ...dsl.engine.match import Hits
from ...dsl.folder.taxonomy import Taxonomy
from ..corpus.labels import Labels
from ..learners.boollear import NO_BARS, Bars
from ..matrix.index import Index, build_index
from ..matrix.names import Names
from ..matrix.terms import Terms, take_hits
from .learned import LearnedCues, LearnedRule

FOLDS = 3


class Guide(NamedTuple):
    """What people have said about a category. Each of their rules and cues is a column of the matrix."""

    covering: Sequence[int] = ()
    """Columns whose documents need no learned rule."""
    rules: Sequence[LearnedRule] = ()
    cues: Sequence[tuple[int, float]] = ()
    bars: Bars = NO_BARS
    banned: Array = np.zeros(0, np.int32)

    def with_cues(self, learned: LearnedCues) -> LearnedCues:
        if not self.cues:
            return learned
        terms, weights = zip(*self.cues, strict=True)
        return learned._replace(terms=np.append(learned.terms, terms), weights=np.append(learned.weights, weights))


_NO_GUIDE = Guide()


@dataclass(frozen=True)
class Sample:
    taxonomy: Taxonomy
    terms: Terms
    names: list[Names]
    hits: Hits
    labels: Labels
    checksums: Array
    """Of each document's text."""
    guides: Mapping[int, Guide] = field(default_factory=dict)

    def guide(self, category: int) -> Guide:
        return self.guides.get(category, _NO_GUIDE)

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
