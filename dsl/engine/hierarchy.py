"""The taxonomy as kernels see it."""

from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, list_at
from ..native.intrinsics import unsigned
from ..native.jit import inline, subroutine

_VISITED, _FORBIDDEN = 1, 2
_ROOM_A_CATEGORY = 16


class Hierarchy(NamedTuple):
    parents: Lists
    levels: Array  # int32, by category
    gates: Array  # uint8, by category: whether it has rules or weights, and so can stop a top-down decision


class Walk(NamedTuple):
    """Remembers each category's ancestors once they have been traced, for as long as there is room."""

    marks: Array  # uint8, by category; zero between documents
    bounds: Array  # int32, by category: where its lineage starts and ends. A last row has the end of them all.
    lineages: Array  # int32


def walk_scratch(categories: int) -> Walk:
    room = np.empty((1 + _ROOM_A_CATEGORY) * categories, np.int32)
    return Walk(np.zeros(categories, np.uint8), np.zeros((categories + 1, 2), np.int32), room)


@inline
def trace_lineage(category: int, parents: Lists, walk: Walk) -> tuple[int, int]:
    """Where in `walk.lineages` a category is, followed by all its ancestors. That holds until the next call."""
    if not walk.bounds[unsigned(category), 1]:
        _trace(category, parents, walk)
    return int(walk.bounds[unsigned(category), 0]), int(walk.bounds[unsigned(category), 1])


@subroutine
def _trace(category: int, parents: Lists, walk: Walk) -> None:
    marks, bounds, lineages = walk
    if bounds[len(marks), 1] + len(marks) > len(lineages):
        for each in range(len(bounds)):
            bounds[each, 1] = 0
    first = done = int(bounds[len(marks), 1])
    lineages[first], end = category, first + 1
    while done < end:
        for parent in list_at(parents, lineages[done]):
            if not marks[parent] & _VISITED:
                marks[parent] |= _VISITED
                lineages[end] = parent
                end += 1
        done += 1
    for at in range(first, end):
        marks[lineages[at]] &= _FORBIDDEN
    bounds[category, 0], bounds[category, 1], bounds[len(marks), 1] = first, end, end


@inline
def set_forbidden(never: Array, walk: Walk, forbidden: bool) -> None:
    for category in never:
        walk.marks[category] = _FORBIDDEN if forbidden else 0


@inline
def is_forbidden(category: int, parents: Lists, walk: Walk) -> bool:
    """Whether a `never` rule of the category or of an ancestor has fired."""
    marks = 0
    start, stop = trace_lineage(category, parents, walk)
    for ancestor in walk.lineages[start:stop]:
        marks |= walk.marks[ancestor]
    return marks != 0
