"""Labelled documents in the form that learners read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...dsl.arrays import Array, Lists
from ...dsl.folder.taxonomy import Taxonomy
from ..corpus.labels import Labels
from ..learners.boollear import NO_BARS, Bars
from ..matrix.names import Names
from ..matrix.postings import frequencies_in, postings_of
from ..matrix.rows import Matrix
from ..matrix.terms import Terms
from .learned import LearnedCues, LearnedRule

FOLDS = 3
MOST_HELD_OUT = 60_000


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
    """Some documents of a corpus. All its samples share one matrix, and number their documents as it does."""

    taxonomy: Taxonomy
    terms: Terms
    names: list[Names]
    matrix: Matrix
    labels: Labels
    checksums: Array
    """Of each document's text."""
    learned_from: int
    """Documents from this one on are for validation."""
    members: Array
    """Sorted."""
    guides: Mapping[int, Guide] = field(default_factory=dict)

    def guide(self, category: int) -> Guide:
        return self.guides.get(category, _NO_GUIDE)

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def _positives(self) -> Lists:
        return postings_of(self.labels.true, self.members, len(self.taxonomy.ids))[0]

    @cached_property
    def sizes(self) -> Array:
        """How many documents each category has, with those of its descendants."""
        return frequencies_in(self.labels.true, self.members, len(self.taxonomy.ids)).astype(np.int64)

    @property
    def own_sizes(self) -> Array:
        """How many are labelled with each category itself."""
        return frequencies_in(self.labels.given, self.members, len(self.taxonomy.ids))

    def positives(self, category: int) -> Array:
        starts, documents = self._positives
        return documents[starts[category] : starts[category + 1]]

    def take(self, places: Array) -> "Sample":
        return replace(self, members=self.members[places])


class Split(NamedTuple):
    fitted: Sample
    held_out: Sample


def folds(sample: Sample) -> list[Split]:
    """A text decides its fold, so that copies stay together and more documents move none.

    Scoring a document can touch a large part of the categories, so a large corpus holds out only part of one fold.
    """
    fold_of = sample.checksums[sample.members] % FOLDS
    used = np.unique(fold_of) if len(sample) <= MOST_HELD_OUT else [np.bincount(fold_of).argmax()]
    splits = []
    for fold in used:
        held_out = np.flatnonzero(fold_of == fold)
        spread = np.linspace(0, len(held_out), min(len(held_out), MOST_HELD_OUT), endpoint=False).astype(np.int64)
        splits.append(Split(sample.take(np.flatnonzero(fold_of != fold)), sample.take(held_out[spread])))
    return splits
