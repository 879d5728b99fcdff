"""The two thresholds of each category, from held-out scores and a precision β."""

import numpy as np

from ...corpus.evaluation.measures import wilson
from ...dsl.engine.decisions import OUT_OF_REACH
from ...dsl.engine.regions import Regions
from ...dsl.native.arrays import Array

DEFAULT_BETA = 0.95
CUTS = np.append(np.arange(2, 100) / 100, [0.995, 0.999])
EVEN_ODDS = 0.5  # no lower threshold is above it
LEAST_CERTAIN = 0.7  # no upper one is below it. Sure tags would otherwise pad the average of a region of coin tosses.

_ENOUGH = 20  # tags, however high β is
_OWN_FROM = 30  # held-out documents; categories with fewer share their thresholds
_BANDS = [3, 10, 30]  # of the documents that those were learned from


def groups_of(positives: Array, sizes: Array) -> Array:
    """By category: a number that those which share thresholds have in common."""
    is_own = positives >= _OWN_FROM
    return np.where(is_own, len(_BANDS) + np.cumsum(is_own), np.digitize(sizes, _BANDS))


class Tally:
    """By group and cut: how many held-out scores reach it, and how many of those are right."""

    def __init__(self, categories: Array, scores: Array, is_true: Array, positives: Array, groups: Array) -> None:
        """`positives` counts each category's held-out documents, also those for which it has no score."""
        self._groups, self._positives = groups, np.bincount(groups, positives)
        shape = len(self._positives), len(CUTS) + 1
        cells = np.ravel_multi_index((groups[categories], np.searchsorted(CUTS, scores, "right")), shape)
        counts = (np.bincount(each, minlength=shape[0] * shape[1]).reshape(shape) for each in (cells, cells[is_true]))
        self._all, self._right = (each[:, ::-1].cumsum(axis=1)[:, -2::-1] for each in counts)

    def regions(self, beta: float, doubted: int = 0) -> Regions:
        """The highest cut that loses at most 1 − β of the documents, and the lowest with a precision of β.

        That precision must rest on enough tags for one to be wrong, and hold even if `doubted` more were.
        """
        keeps = (self._right >= beta * self._positives[:, None]) & (self._right > 0) & (CUTS <= EVEN_ODDS)
        is_precise = (
            (self._right >= beta * (self._all + doubted))
            & (self._all >= min(_ENOUGH, 1 / (1.0001 - beta)))
            & (CUTS >= LEAST_CERTAIN)
        )
        lower, upper = np.where(keeps, CUTS, CUTS[0]).max(axis=1), np.where(is_precise, CUTS, OUT_OF_REACH).min(axis=1)
        return Regions(lower[self._groups], upper[self._groups])


def surely_precise_from(scores: Array, is_true: Array, precision: float) -> float:
    """The lowest cut from which tags have this precision, less its standard error; or OUT_OF_REACH."""
    reaching, right = (len(each) - np.sort(each).searchsorted(CUTS) for each in (scores, scores[is_true]))
    is_precise = (wilson(right, np.maximum(reaching, 1), 1)[0] >= precision) & (CUTS >= LEAST_CERTAIN)
    return float(CUTS[is_precise].min(initial=OUT_OF_REACH))
