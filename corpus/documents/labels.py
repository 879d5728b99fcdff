"""Documents' labels as a matrix over the taxonomy."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...dsl.errors import Diagnostic, InputError, did_you_mean, input_error
from ...dsl.folder.taxonomy import Taxonomy, build_taxonomy
from ...dsl.native.arrays import Lists, distinct_by, lists_of, row_of_each, take_lists
from ..taxonomies.shapes import path_edges, split_path
from .document import Document
from .resolving import Resolver
from .spooled import Corpus

_MOST_REPORTED = 20


class Labels(NamedTuple):
    """By document, sorted category numbers."""

    given: Lists
    true: Lists
    """The given categories and all their ancestors."""


class ResolvedLabels:
    """A corpus's labels as ids, some of which the known taxonomy may lack."""

    def __init__(
        self,
        corpus: Corpus,
        known: Taxonomy | None,
        renamed: Mapping[str, str] | None = None,
        old_codes: Container[str] = (),
    ) -> None:
        uses = Counter[str]()
        for (label, _), count in zip(corpus.first_uses, np.bincount(corpus.labels.items).tolist(), strict=True):
            uses[label] += count
        resolver, self._first_use = Resolver(known, uses, renamed, old_codes), dict[str, Document]()
        resolved = [resolver.ids_of(label, document) for label, document in corpus.first_uses]
        for ids, (_, document) in zip(resolved, corpus.first_uses, strict=True):
            for each in ids:
                self._first_use.setdefault(each, document)
        number = {each: i for i, each in enumerate(self._first_use)}
        starts, items = take_lists(lists_of([[number[each] for each in ids] for ids in resolved]), corpus.labels.items)
        self.by_document = _distinct(Lists(starts[corpus.labels.starts], items))

    @property
    def ids(self) -> list[str]:
        """What the numbers in `by_document` stand for."""
        return list(self._first_use)

    def replace(self, changes: Mapping[int, Sequence[str]]) -> None:
        """Put other ids, or none, in some places of `by_document.items`."""
        ids, (starts, items), uses = self.ids, self.by_document, dict[str, Document]()
        lists = [changes.get(place, (ids[item],)) for place, item in enumerate(items.tolist())]
        for item, labels in zip(items.tolist(), lists, strict=True):
            for label in labels:
                uses.setdefault(label, self._first_use[ids[item]])
        number = {label: i for i, label in enumerate(uses)}
        bounds, numbers = lists_of([[number[label] for label in labels] for labels in lists])
        self._first_use, self.by_document = uses, _distinct(Lists(bounds[starts], numbers))

    def own_taxonomy(self) -> Taxonomy:
        """Paths give a tree, and other labels a flat list."""
        for label, document in self._first_use.items():
            if re.search(r"[\t\n\r]", label):
                message = f"the label {label!r} holds a tab or a line break"
                raise input_error("label", message, document.file, document.line, fix="remove it")
        paths = ((0, split_path(label) or [label], "") for label in sorted(self._first_use))
        return build_taxonomy(path_edges(paths), "")

    def numbered(self, taxonomy: Taxonomy) -> Labels:
        """Raises InputError, naming the first use of each label that is not in the taxonomy."""
        if unknown := [pair for pair in self._first_use.items() if pair[0] not in taxonomy.number]:
            faults = [_unknown(label, document, taxonomy) for label, document in unknown[:_MOST_REPORTED]]
            if len(unknown) > _MOST_REPORTED:
                faults.append(Diagnostic("unknown-label", f"{len(unknown) - _MOST_REPORTED} more labels are unknown"))
            raise InputError(*faults)
        numbers = np.array([taxonomy.number[label] for label in self._first_use], np.int32)
        given = _distinct(self.by_document._replace(items=numbers[self.by_document.items]))
        return Labels(given, with_ancestors(given, taxonomy))


def _unknown(label: str, document: Document, taxonomy: Taxonomy) -> Diagnostic:
    fix = did_you_mean(label, taxonomy.ids, "add it to the taxonomy")
    return Diagnostic("unknown-label", f'"{label}" is not in the taxonomy', document.file, document.line, fix=fix)


def _distinct(lists: Lists) -> Lists:
    return distinct_by(row_of_each(lists.starts), lists.items, len(lists.starts) - 1)


def with_ancestors(labels: Lists, taxonomy: Taxonomy) -> Lists:
    """Each list with the ancestors of its categories, sorted and without repeats."""
    starts, items = take_lists(taxonomy.lineages, labels.items)
    return _distinct(Lists(starts[labels.starts], items))
