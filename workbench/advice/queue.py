"""A coder's queue: the doubtful documents that nobody has labelled, with their likeliest labels and the reasons."""

from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any

import numpy as np

from ...dsl.native.arrays import Array
from ..bench import Bench
from .picking import picks
from .search import shown

_SUGGESTED = 5


class Queue:
    """Its order is that of `pick`, and is made afresh after each training."""

    def __init__(self, bench: Bench) -> None:
        self._bench, self._ordered_for = bench, None
        self._order, self._picks = list[int](), iter(list[int]())

    def waiting(self) -> Array:
        """By document: whether it has neither a person's labels nor a certain tag of a category that is a label."""
        now, tables = self._bench.now, self._bench.compiled.base.model.tables
        is_waiting = ~now.truth.is_real & (np.diff(self._bench.index.store.word_starts) > 0)
        if len(tables.regions.upper):
            is_certain = now.scores.scores >= np.minimum(tables.regions.upper, 1)[now.tags.items]
            is_waiting[now.owners[is_certain & now.is_label]] = False
        return is_waiting

    def next(self, skipped: Collection[int]) -> int | None:
        """The copies of a text, which `pick` passes over, come last."""
        if self._ordered_for is not self._bench.compiled:
            self._order, self._picks, self._ordered_for = [], picks(self._bench), self._bench.compiled
        is_waiting = self.waiting()
        is_waiting[list(skipped)] = False
        order = chain(self._order, self._more(), np.flatnonzero(is_waiting).tolist()) if is_waiting.any() else ()
        return next((number for number in order if is_waiting[number]), None)

    def _more(self) -> Iterator[int]:
        for number in self._picks:
            self._order.append(number)
            yield number

    def question(self, number: int) -> dict[str, Any]:
        """A document, and what `explain` says of each of its likeliest labels."""
        bench, document = self._bench, shown(self._bench, number)
        _, categories, scores = bench.now.version.ranked([document["fields"]], _SUGGESTED)
        explained = bench.now.version.explain(document["fields"], categories.tolist())
        why = {each["category"]: each for each in (*explained["tags"], *explained["missing"])}
        pairs = zip(categories.tolist(), scores.tolist(), strict=True)
        return document | {"suggestions": [why[bench.taxonomy.ids[c]] | {"score": score} for c, score in pairs]}
