"""The taxonomy as kernels see it."""

from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, list_at
from ..native.jit import inline

_VISITED, _FORBIDDEN = 1, 2


class Hierarchy(NamedTuple):
    parents: Lists
    levels: Array  # int32, by category
    gates: Array  # uint8, by category: whether it has rules or weights, and so can stop a top-down decision


class Walk(NamedTuple):
    marks: Array  # uint8, by category; zero between documents
    lineage: Array  # int32


def walk_scratch(categories: int) -> Walk:
    return Walk(np.zeros(categories, np.uint8), np.zeros(categories, np.int32))


@inline
def trace_lineage(category: int, parents: Lists, walk: Walk) -> int:
    """Put a category and all its ancestors in `walk.lineage`, and return how many they are."""
    walk.lineage[0] = category
    walk.marks[category] |= _VISITED
    done, count = 0, 1
    while done < count:
        for parent in list_at(parents, walk.lineage[done]):
            if not walk.marks[parent] & _VISITED:
                walk.marks[parent] |= _VISITED
                walk.lineage[count] = parent
                count += 1
        done += 1
    for ancestor in walk.lineage[:count]:
        walk.marks[ancestor] &= _FORBIDDEN
    return count


@inline
def set_forbidden(never: Array, walk: Walk, forbidden: bool) -> None:
    for category in never:
        walk.marks[category] = _FORBIDDEN if forbidden else 0


@inline
def is_forbidden(category: int, parents: Lists, walk: Walk) -> bool:
    """Whether a `never` rule of the category or of an ancestor has fired."""
    marks = 0
    for ancestor in walk.lineage[: trace_lineage(category, parents, walk)]:
        marks |= walk.marks[ancestor]
    return marks != 0
