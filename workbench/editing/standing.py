"""How one version of the rules tags the whole corpus, worked out from the version before it."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...corpus.evaluation.measures import Outcomes, are_true
from ...dsl.engine.ranking import label_shares
from ...dsl.engine.scores import Scores, joined_scores
from ...dsl.native.arrays import Array, Lists, lists_of, row_of_each, take_lists, transposed
from ..indexed.index import Index
from ..indexed.truth import Truth, with_rows
from .edits import Edit
from .versions import Version

_DOCUMENTS_AT_A_TIME = 20_000


class Effect(NamedTuple):
    """The documents whose tags a change of the rules alters."""

    changed: Array
    better: Array
    """The labelled ones that then have fewer wrong and missing tags."""
    worse: Array
    right: Array
    """By category: how many more right tags it then has."""
    wrong: Array


class Standing:
    """`before` is an earlier standing of the same compiled rules, whose tags mostly still hold."""

    def __init__(self, version: Version, index: Index, truth: Truth, before: "Standing | None" = None) -> None:
        self.version, self.index, self.truth = version, index, truth
        self.rule_lists = dict[int, Any]()
        """By category, for whoever works them out."""
        if before and "scores" in vars(before) and before.version.compiled is version.compiled:
            documents = before.touched_by(version)
            old, new = before.scores, self.tag(version, documents)
            lists, places = with_rows(before.tags, documents, Lists(new.starts, new.categories))
            self.scores = Scores(*lists, np.append(old.scores, new.scores)[places])

    @cached_property
    def scores(self) -> Scores:
        """Every document's tags, in the order of the categories."""
        return self.tag(self.version, np.arange(len(self.index)))

    @property
    def tags(self) -> Lists:
        return Lists(self.scores.starts, self.scores.categories)

    @cached_property
    def owners(self) -> Array:
        """The document of each tag."""
        return row_of_each(self.scores.starts)

    @cached_property
    def is_right(self) -> Array:
        """Whether each tag is among its document's true categories."""
        return are_true(self.tags, self.truth.true)

    @cached_property
    def is_most_specific(self) -> Array:
        """Whether each tag is the parent of none of its document's other tags."""
        starts, parents = take_lists(lists_of(self.version.taxonomy.parents), self.tags.items)
        documents = self.owners.astype(np.int64) << 32
        return ~np.isin(documents | self.tags.items, documents[row_of_each(starts)] | parents)

    @cached_property
    def is_label(self) -> Array:
        """Whether each tag could be its document's label: a most specific one, of a kind that documents are given."""
        tables = self.version.compiled.base.model.tables
        could_be = label_shares(tables.scorer.shares, tables.hierarchy.parents) > 0
        could_be[self.truth.given.items] = True
        return self.is_most_specific & could_be[self.tags.items]

    @cached_property
    def outcomes(self) -> Outcomes:
        """By category, over the labelled documents."""
        tagged, count = self.tags.items, len(self.version.taxonomy.ids)
        counted = (self.truth.true.items, tagged[self.truth.is_labelled[self.owners]], tagged[self.is_right])
        return Outcomes(*(np.bincount(each, minlength=count) for each in counted))

    def f1(self) -> dict[str, float] | None:
        """Micro and macro, as `eval` gives them; or None without labels."""
        missed = np.zeros((3, len(self.truth.unknown)))
        missed[0] = self.truth.lacking.sum() / max(len(self.truth.unknown), 1)
        outcomes = Outcomes(*np.append(np.array(self.outcomes), missed, axis=1))
        return {"micro": outcomes.micro().f1, "macro": outcomes.macro().f1} if self.truth.is_labelled.any() else None

    def tagged(self, category: int) -> Array:
        """The sorted numbers of the documents that have a tag."""
        return self._by_category.at(category).astype(np.int64)

    @cached_property
    def _by_category(self) -> Lists:
        return transposed(self.tags, len(self.version.taxonomy.ids))

    def touched_by(self, other: Version) -> Array:
        """The documents on which a rule fires that only one of the two versions has."""
        version, is_touched = self.version, np.zeros(len(self.index), bool)
        decision = version.compiled.rule_set.settings.decision
        for category in map(version.taxonomy.number.__getitem__, version.changed | other.changed):
            old, new = (Counter(rule[:3] for rule in each.rules(category)) for each in (version, other))
            for expression, _, _ in (old - new) + (new - old):
                is_touched[self.index.matches(expression)] = True
            # Under top-down, a category's first rule makes it a gate for its descendants.
            is_touched |= decision == "top-down" and len({any(not rule[2] for rule in each) for each in (old, new)}) > 1
        return np.flatnonzero(is_touched | (decision == "first-match" and other.files != version.files))

    def after(self, edits: Iterable[Edit]) -> "Standing":
        _ = self.scores  # of which most then still hold
        return Standing(self.version.edited(edits), self.index, self.truth, self)

    def effect_of(self, other: Version) -> Effect:
        documents = self.touched_by(other)
        old, new = take_lists(self.tags, documents), Lists(*self.tag(other, documents)[:2])
        true, count = take_lists(self.truth.true, documents), len(documents)
        old_errors = np.bincount(row_of_each(old.starts), 1 - 2 * are_true(old, true), count)
        new_errors = np.bincount(row_of_each(new.starts), 1 - 2 * are_true(new, true), count)
        kept = np.bincount(row_of_each(new.starts), are_true(new, old), count)
        is_changed = (kept != np.diff(old.starts)) | (kept != np.diff(new.starts))
        gain = (old_errors - new_errors) * self.truth.is_labelled[documents]
        right, wrong = self._counts(new, true, documents) - self._counts(old, true, documents)
        return Effect(documents[is_changed], documents[gain > 0], documents[gain < 0], right, wrong)

    def _counts(self, tags: Lists, true: Lists, documents: Array) -> Array:
        """A row of each category's right tags among some documents, and one of its wrong ones."""
        is_right, is_judged = are_true(tags, true), self.truth.is_labelled[documents][row_of_each(tags.starts)]
        kinds = is_right, is_judged & ~is_right
        return np.array([np.bincount(tags.items[each], minlength=len(self.version.taxonomy.ids)) for each in kinds])

    def tag(self, version: Version, documents: Array) -> Scores:
        pieces = np.split(documents, range(_DOCUMENTS_AT_A_TIME, len(documents), _DOCUMENTS_AT_A_TIME))
        return joined_scores([version.tags(self.index.store.contents(piece)) for piece in pieces])
