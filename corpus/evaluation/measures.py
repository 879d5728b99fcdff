"""Precision, recall and F1."""

from typing import Any, NamedTuple

import numpy as np

from ...dsl.native.arrays import Array, Lists, is_among, list_at
from ...dsl.native.jit import kernel

Z_95 = 1.96


class Measures(NamedTuple):
    precision: float
    recall: float
    f1: float


class Outcomes(NamedTuple):
    """Counts of documents, by category."""

    true: Array
    tagged: Array
    both: Array

    def of(self, categories: Array) -> "Outcomes":
        return Outcomes(*(counts[categories] for counts in self))

    def each(self) -> Array:
        """A row of Measures for each category."""
        true, tagged, both = self
        return both[:, None] / np.maximum(np.stack([tagged, true, (true + tagged) / 2], axis=1), 0.5)

    def micro(self) -> Measures:
        return Measures(*Outcomes(*(counts.sum(keepdims=True) for counts in self)).each()[0].tolist())

    def macro(self) -> Measures:
        """The mean over the categories that have a true document."""
        judged = self.of(self.true > 0).each()
        return Measures(*(judged.sum(axis=0) / max(len(judged), 1)).tolist())


def wilson(right: Any, cases: Any, deviations: float = Z_95) -> tuple[Any, Any]:
    """The ends of Wilson's interval for a share, which is sound near 0 and 1, and for few cases."""
    share, spread = right / cases, deviations**2 / cases
    margin = np.sqrt(spread * (share * (1 - share) + spread / 4))
    return (share + spread / 2 - margin) / (1 + spread), (share + spread / 2 + margin) / (1 + spread)


def micro_intervals(moments: Array) -> dict[str, tuple[float, float]]:
    """95% intervals, from the sums over documents of the products of 1 and their true, tagged and right counts.

    A document's tags err together. So each measure gets Wilson's interval for the number of independent cases that
    would vary as much.
    """
    intervals, right = dict[str, tuple[float, float]](), np.array([0, 0, 0, 1])
    for name, parts in zip(Measures._fields, np.array([[0, 0, 1, 0], [0, 1, 0, 0], [0, 0.5, 0.5, 0]]), strict=True):
        total = max(moments[0] @ parts, 0.5)
        share = moments[0, 3] / total
        variance = (right - share * parts) @ moments @ (right - share * parts) / total**2
        cases = share * (1 - share) / variance if 0 < share < 1 and variance > 0 else min(moments[0, 0], total)
        low, high = wilson(share * cases, cases)
        intervals[f"micro_{name}"] = max(float(low), 0.0), min(float(high), 1.0)
    return intervals


def count_outcomes(tagged: Lists, true: Lists, categories: int) -> Outcomes:
    right = tagged.items[are_true(tagged, true)]
    return Outcomes(*(np.bincount(each, minlength=categories) for each in (true.items, tagged.items, right)))


@kernel
def are_true(tagged: Lists, true: Lists) -> Array:
    """For each item of `tagged`, whether its document's sorted list in `true` has it."""
    found = np.zeros(len(tagged.items), np.bool_)
    for d in range(len(true.starts) - 1):
        for i in range(tagged.starts[d], tagged.starts[d + 1]):
            found[i] = is_among(tagged.items[i], list_at(true, d))
    return found
