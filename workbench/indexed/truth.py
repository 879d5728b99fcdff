"""The categories that a corpus's documents are labelled with, after people's corrections."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...corpus.documents.corrections import Corrections
from ...corpus.documents.document import Document
from ...corpus.documents.labels import with_ancestors
from ...corpus.documents.resolving import Resolver
from ...dsl.folder.generated import CORRECTIONS_FILE
from ...dsl.folder.rule_set import RuleSet
from ...dsl.native.arrays import Array, Lists, lists_of, row_of_each, starts_of, take_lists, take_rows, transposed
from .store import Names, Store, id_check


class Truth:
    """`given` has each document's labels, and `true` those with their ancestors. `unsaved` are more corrections."""

    def __init__(
        self, store: Store, names: Names, rule_set: RuleSet, folder: Path, unsaved: Sequence[Any] = ()
    ) -> None:
        self._taxonomy = taxonomy = rule_set.taxonomy
        self._resolver, self.unknown = Resolver.for_rules(taxonomy, rule_set.settings), set[str]()
        self.meanings = {label: self._ids([label]) & taxonomy.number.keys() for label in names.labels}
        """The ids that each of the corpus's labels stands for."""
        starts, items = take_lists(lists_of([self._numbers([label]) for label in names.labels]), store.labels)
        given, self.is_labelled = Lists(starts[store.label_starts], items), store.is_labelled.copy()
        reused = {label for move in self._resolver.moves for label in move.older}
        is_reused = np.array([label in reused for label in names.labels], bool)
        moved = np.unique(row_of_each(store.label_starts)[is_reused[store.labels]])
        present = self._resolver.resolve(map(store.document, moved.tolist()))
        given = with_rows(given, moved, lists_of([self._numbers(each.labels or ()) for each in present]))[0]
        # Each label that the taxonomy lacks is a miss, as it is for `eval`.
        lacking = np.array([len(self._ids([label])) - len(self._numbers([label])) for label in names.labels], np.int64)
        self.lacking = np.bincount(row_of_each(store.label_starts), lacking[store.labels], len(self.is_labelled))
        corrections = Corrections(folder / CORRECTIONS_FILE, unsaved=unsaved)
        digests, ids = corrections.keys()
        is_named = np.isin(store.digests, np.array(digests, np.uint64))
        is_named |= np.isin(store.id_checks, list(map(id_check, ids)))
        named = np.flatnonzero(is_named).tolist()
        labels = (each.labels for each in self._resolver.resolve(corrections.apply(map(store.document, named))))
        pairs = zip(named, labels, strict=True)
        corrected = {number: self._numbers(each) for number, each in pairs if each is not None}
        self.corrected = np.array(list(corrected), np.int64)
        self.is_labelled[self.corrected], self.lacking[self.corrected] = True, 0
        self.is_real = self.is_labelled & ~store.is_model_labelled
        """By document: whether people gave its labels."""
        self.is_real[self.corrected] = True
        self.model_labelled = int(np.count_nonzero(self.is_labelled & ~self.is_real))
        self.given = with_rows(given, self.corrected, lists_of(list(corrected.values())))[0]
        self.true = with_ancestors(self.given, taxonomy)

    def _ids(self, labels: Sequence[str]) -> set[str]:
        return {each for label in labels for each in self._resolver.ids_of(label, Document("", "", None))}

    def _numbers(self, labels: Sequence[str]) -> list[int]:
        ids, number = self._ids(labels), self._taxonomy.number
        self.unknown |= ids - number.keys() if not ids <= number.keys() else set()
        return sorted(number[each] for each in ids if each in number)

    @cached_property
    def _members(self) -> Lists:
        return transposed(self.true, len(self._taxonomy.ids))

    def members(self, category: int) -> Array:
        """The sorted numbers of the documents that are in a category, or in a descendant."""
        return self._members.at(category)

    def split(self, documents: Array, category: int) -> tuple[Array, Array]:
        """Those of some documents that are in a category, and the labelled ones that are not."""
        is_member = np.zeros(len(self.is_labelled), bool)
        is_member[self.members(category)] = True
        return documents[is_member[documents]], documents[~is_member[documents] & self.is_labelled[documents]]


def with_rows(lists: Lists, rows: Array, new: Lists) -> tuple[Lists, Array]:
    """The lists with some replaced by new ones; and where each item was among the old items and then the new."""
    count = len(lists.starts) - 1
    source = np.arange(count)
    source[rows] = count + np.arange(len(rows))
    starts, places = take_rows(starts_of(np.append(np.diff(lists.starts), np.diff(new.starts))), source)
    return Lists(starts, np.append(lists.items, new.items)[places]), places
