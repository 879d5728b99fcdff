"""Labelled documents in the form that learners read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...corpus.documents.labels import Labels
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.native.arrays import Array, Lists, list_of, starts_of, take_lists
from ..learned import NO_BARS, Bars, LearnedCues, LearnedRule, Literals
from .index import frequencies_in, postings_of
from .names import Names
from .rows import Matrix
from .terms import Terms

_NO_TERMS = np.zeros(0, np.int32)


class Guide(NamedTuple):
    """What people have said about a category. Each of their rules and cues is a column of the matrix."""

    covering: Sequence[int] = ()
    """Columns whose documents need no learned rule."""
    rules: Sequence[LearnedRule] = ()
    cues: Sequence[tuple[int, float]] = ()
    bars: Bars = NO_BARS
    banned: Array = _NO_TERMS
    """Terms that may not be cues."""
    stated: Sequence[frozenset[int]] = ()
    """People's rules, in this category and below it, that could also be learned."""
    allows_catch_all: bool = True
    is_manual: bool = False
    unknown: Array = _NO_TERMS
    """Documents that are older than the category, and so no evidence against it."""

    def forbids(self, rule: Literals) -> bool:
        if not rule or len(self.bars.starts) == 1:
            return frozenset(rule) in self.stated if rule else not self.allows_catch_all
        (starts, literals), bars = self.bars.literals, self.bars.starts
        is_met = np.diff(starts_of(np.isin(literals, rule))[starts]) > 0
        return frozenset(rule) in self.stated or bool((np.diff(starts_of(is_met)[bars]) == np.diff(bars)).any())

    def with_cues(self, learned: LearnedCues) -> LearnedCues:
        if not self.cues:
            return learned
        terms, weights = zip(*self.cues, strict=True)
        return learned._replace(terms=np.append(learned.terms, terms), weights=np.append(learned.weights, weights))


_NO_GUIDE = Guide()


class Examples(NamedTuple):
    """By category, rows of the matrix that follow the documents: the texts of names, and of people's tests."""

    names: Lists  # its own name and synonyms
    positives: Lists  # the names and the tests that must get it, with those of its descendants
    negatives: Lists  # the tests that must not get it, or an ancestor


@dataclass(frozen=True)
class Sample:
    """Some documents of a corpus. All its samples share one matrix, and number their documents as it does."""

    taxonomy: Taxonomy
    terms: Terms
    names: list[Names]
    examples: Examples
    matrix: Matrix
    labels: Labels
    checksums: Array
    """The checksum of each document's text."""
    learned_from: int
    """Documents from this one on are for validation."""
    members: Array
    """The numbers of the sample's documents, sorted."""
    families: Array
    """For each document, the first of which it is a near copy. Only `stacked` needs them."""
    is_real: Array
    """For each document, whether people gave its labels."""
    guides: Mapping[int, Guide] = field(default_factory=dict)
    planned_sizes: Array | None = None
    """By category, where people chose how many examples each gets."""
    stands_for: float = 1.0
    """For a fold that is being learned from: how many documents of the whole sample each of its own stands for."""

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
    def telling_sizes(self) -> Array:
        """The sizes by which categories are compared. Where they were planned, a fold's own say nothing."""
        return self.sizes if self.planned_sizes is None else self.planned_sizes * (self.sizes > 0)

    @cached_property
    def own_sizes(self) -> Array:
        """How many are labelled with each category itself."""
        return frequencies_in(self.labels.given, self.members, len(self.taxonomy.ids))

    @cached_property
    def model_labelled(self) -> int:
        """How many of its documents have a model's labels."""
        return int(np.count_nonzero(~self.is_real[self.members]))

    def positives(self, category: int) -> Array:
        return self._positives.at(category)

    def labelled(self, category: int) -> Array:
        """The documents that are labelled with a category itself."""
        return self._labelled.at(category)

    @cached_property
    def _labelled(self) -> Lists:
        return postings_of(self.labels.given, self.members, len(self.taxonomy.ids))[0]

    def own_examples(self, category: int) -> tuple[list[int], list[int]]:
        """The rows of a category's own names, and those of the tests that must get it."""
        positives = self.examples.positives.at(category)
        return list_of(self.examples.names, category), positives[positives >= self._first_test].tolist()

    def family_shares(self, documents: Array) -> Array:
        """What each of some documents counts for, where near copies count as one."""
        _, family, copies = np.unique(self.families[documents], return_inverse=True, return_counts=True)
        return 1 / copies[family]

    @cached_property
    def _first_test(self) -> int:
        return len(self.checksums) + len(self.examples.names.items)

    def examples_of(self, category: int) -> tuple[Array, Array, Array]:
        """The rows that are for a category, those against it, and those that are no evidence either way.

        The last are its ancestors' names, and the documents that are older than it.
        """
        above = np.fromiter(self.taxonomy.with_ancestors(self.taxonomy.parents[category]), np.int64)
        unknown = np.append(take_lists(self.examples.names, above).items, self.guide(category).unknown)
        positives, negatives = (each.at(category) for each in self.examples[1:])
        return positives, negatives, unknown

    def of_real_labels(self) -> "Sample":
        """The documents that people labelled."""
        return self.take(np.flatnonzero(self.is_real[self.members]))

    def take(self, places: Array) -> "Sample":
        return replace(self, members=self.members[places])


class Split(NamedTuple):
    """`fitted` is never the final sample itself, even where it has the same documents."""

    fitted: Sample
    held_out: Sample
