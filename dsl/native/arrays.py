"""Flat arrays of lists, the shape of nearly every table."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .intrinsics import part_of, unsigned
from .jit import helper, inline, kernel, view

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

Array: TypeAlias = NDArray[Any]

_LEAST_COUNTED = 1 << 16  # fewer keys are not worth compiling a kernel for


class Lists(NamedTuple):
    """List i is `items[starts[i] : starts[i + 1]]`."""

    starts: Array  # int64
    items: Array  # int32

    def at(self, row: int) -> Array:
        return self.items[self.starts[row] : self.starts[row + 1]]

    def where(self, is_kept: Array) -> "Lists":
        """The same lists, with only some of their items."""
        return Lists(starts_of(is_kept)[self.starts], self.items[is_kept])


class Numbering(dict[Any, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: Any) -> int:
        self[key] = len(self)
        return self[key]


def lists_of(rows: Sequence[Sequence[int] | Array]) -> Lists:
    starts = starts_of(np.fromiter(map(len, rows), np.int64, len(rows)))
    return Lists(starts, np.fromiter(chain.from_iterable(rows), np.int32, starts[-1]))


def table_of(rows: Sequence[tuple[Any, ...]] | Array, columns: str) -> Array:
    """Rows of whole numbers, whose columns are read by name."""
    return np.ascontiguousarray(rows, np.int32).ravel().view([(name, np.int32) for name in columns.split()])


def starts_of(lengths: Array) -> Array:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=starts[1:])
    return starts


def grouped(keys: Array, count: int) -> tuple[Array, Array]:
    """The starts, and the stable order of items, that make lists of the items with equal keys."""
    starts = starts_of(np.bincount(keys, minlength=count))
    if len(keys) < _LEAST_COUNTED:
        return starts, np.argsort(keys, kind="stable")
    return starts, _counting_sort(np.array(keys, np.int32), starts[:-1].copy())


@kernel
def _counting_sort(keys: Array, free: Array) -> Array:
    order = np.empty(len(keys), np.int64)
    for item in range(len(keys)):
        order[free[keys[item]]] = item
        free[keys[item]] += 1
    return order


def row_of_each(starts: Array) -> Array:
    """For each item, the number of the list that it is in."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def take_rows(starts: Array, rows: Array) -> tuple[Array, Array]:
    """The starts of some lists by themselves, and the places of their items."""
    lengths = starts[rows + 1] - starts[rows]
    taken = starts_of(lengths)
    return taken, np.arange(taken[-1]) + np.repeat(starts[rows] - taken[:-1], lengths)


def list_of(lists: Lists, row: int) -> list[int]:
    return lists.at(row).tolist()


def take_lists(lists: Lists, rows: Array) -> Lists:
    starts, places = take_rows(lists.starts, rows)
    return Lists(starts, lists.items[places])


def lists_by(owners: Array, items: Array, count: int) -> Lists:
    """`count` lists, in which each item goes to the list of the owner beside it."""
    starts, order = grouped(owners.astype(np.int32), count)
    return Lists(starts, items[order].astype(np.int32, copy=False))


def transposed(lists: Lists, count: int) -> Lists:
    """For each of `count` items, the sorted numbers of the lists that hold it."""
    return lists_by(lists.items, row_of_each(lists.starts), count)


def distinct_by(owners: Array, items: Array, count: int) -> Lists:
    """What `lists_by` gives, with each list sorted and without repeats."""
    keys = np.sort(owners.astype(np.int64) << 32 | items)
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return Lists(starts_of(np.bincount(keys >> 32, minlength=count)), keys.astype(np.int32))


def joined_lists(*parts: Lists) -> Lists:
    """The lists of one part after another."""
    lengths = np.concatenate([np.diff(part.starts) for part in parts])
    return Lists(starts_of(lengths), np.concatenate([part.items for part in parts]))


def matrix_of(lists: Lists, width: int, values: Array | None = None) -> "csr_matrix":
    """A row for each list, with 1 or one of the `values` in the column of each item."""
    from scipy.sparse import csr_matrix

    values = np.ones(len(lists.items), np.float32) if values is None else np.array(values, np.float32)
    return csr_matrix((values, lists.items.copy(), lists.starts.copy()), (len(lists.starts) - 1, width))


def appended(array: Array, used: int, more: Array) -> Array:
    """The array, or a longer copy of it, with `more` after its first `used` items."""
    if used + len(more) > len(array):
        array = np.concatenate([array[:used], np.zeros(used + len(more), array.dtype)])
    array[used : used + len(more)] = more
    return array


def read_only(table: Any) -> Any:
    """Freeze the arrays of a table, so that compiled and memory-mapped ones share their kernels."""
    if isinstance(table, np.ndarray):
        table.flags.writeable = False
    elif isinstance(table, tuple):
        for field in table:
            read_only(field)
    return table


@view
def list_at(lists: Lists, index: int) -> Array:
    return part_of(lists.items, lists.starts[unsigned(index)], lists.starts[unsigned(index + 1)])


@inline
def is_among(item: int, ordered: Array) -> bool:
    """A binary search without branches."""
    low, count = 0, len(ordered)
    while count > 1:
        low += (count >> 1) * (ordered[unsigned(low + (count >> 1))] <= item)
        count -= count >> 1
    return count > 0 and ordered[unsigned(low)] == item


@helper
def with_room(array: Array, size: int) -> Array:
    """The array, or a longer copy of it, with at least `size` places."""
    if size <= len(array):
        return array
    longer = np.empty(max(size, 2 * len(array)), array.dtype)
    for i in range(len(array)):
        longer[i] = array[i]
    return longer
