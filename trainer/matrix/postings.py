"""Some rows of a matrix, turned into columns."""

import numpy as np

from ...dsl.native.arrays import Array, Lists, list_at, starts_of
from ...dsl.native.intrinsics import unsigned
from ...dsl.native.jit import kernel
from ..running.scratch import mapped_zeros

_NO_VALUES = np.zeros(0, np.float32)


def postings_of(rows: Lists, documents: Array, columns: int, values: Array = _NO_VALUES) -> tuple[Lists, Array]:
    """For each column, those of the sorted `documents` that hold it; and beside them their `values`, if any."""
    starts = starts_of(frequencies_in(rows, documents, columns))
    items, moved = mapped_zeros(starts[-1], np.int32), mapped_zeros(starts[-1] if len(values) else 0, np.float32)
    _fill(rows, values, documents, starts[:-1].copy(), items, moved)
    return Lists(starts, items), moved


@kernel
def frequencies_in(rows: Lists, documents: Array, columns: int) -> Array:
    counts = np.zeros(columns, np.int32)
    for document in documents:
        for column in list_at(rows, document):
            counts[unsigned(column)] += 1
    return counts


@kernel
def _fill(rows: Lists, values: Array, documents: Array, free: Array, items: Array, moved: Array) -> None:
    for document in documents:
        for i in range(rows.starts[document], rows.starts[document + 1]):
            column = unsigned(rows.items[unsigned(i)])
            place, free[column] = unsigned(free[column]), free[column] + 1
            items[place] = document
            if len(values):
                moved[place] = values[unsigned(i)]
