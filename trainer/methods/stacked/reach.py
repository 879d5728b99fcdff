"""Counts the documents that a parent's rules add to those that its descendants' rules reach."""

import numpy as np

from ....dsl.native.arrays import Array, Lists, grouped, list_at, take_rows
from ....dsl.native.jit import kernel
from ...stages.learned import Literals
from ...stages.rules import matches_of
from ...stages.sample import Sample


class Reach:
    """Finds the matches of the wanted rules once, for all their ancestors."""

    def __init__(self, sample: Sample, rules: list[Literals], is_wanted: Array) -> None:
        wanted, self._sample = np.flatnonzero(is_wanted).tolist(), sample
        columns = sorted({column for guide in sample.guides.values() for column in guide.covering})
        self._matches = matches_of(sample, [*(rules[i] for i in wanted), *((column,) for column in columns)])
        self._row_of_rule = np.cumsum(is_wanted) - 1
        self._row_of_column = {column: row for row, column in enumerate(columns, len(wanted))}

    def gains(self, categories: Array, is_kept: Array, is_asked: Array) -> Array:
        """For each rule, how many of its category's documents it is the first to match.

        People's rules go first, and then the kept ones of the descendants. The gain is infinite for a rule that is not
        kept, and in a category where no kept rule is asked about.
        """
        sample, kept, gains = self._sample, np.flatnonzero(is_kept), np.full(len(is_kept), np.inf)
        starts, order = grouped(categories[kept], len(sample.sizes))
        kept, is_open = kept[order], np.zeros(len(sample.is_real), np.bool_)
        for parent in np.unique(categories[is_kept & is_asked]).tolist():
            descendants = np.fromiter(sample.taxonomy.with_descendants(parent) - {parent}, np.int64)
            own, below = kept[starts[parent] : starts[parent + 1]], kept[take_rows(starts, descendants)[1]]
            peoples = np.array([self._row_of_column[column] for column in sample.guide(parent).covering], np.int64)
            rows = np.concatenate([peoples, self._row_of_rule[below], self._row_of_rule[own]])
            gains[own] = _first_matches(*self._matches, rows, sample.positives(parent), is_open)[-len(own) :]
        return gains


@kernel
def _first_matches(starts: Array, documents: Array, rows: Array, positives: Array, is_open: Array) -> Array:
    """For each row of the lists in turn, how many positives it is the first to hold. `is_open` is left all false."""
    counts = np.zeros(len(rows), np.int64)
    for document in positives:
        is_open[document] = True
    for i in range(len(rows)):
        for document in list_at(Lists(starts, documents), rows[i]):
            counts[i] += is_open[document]
            is_open[document] = False
    for document in positives:
        is_open[document] = False
    return counts
