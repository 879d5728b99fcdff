"""How much of the coding can be left to the rules: the first answer's accuracy, and its precision above each score."""

from typing import Any

import numpy as np

from ...dsl.engine.scores import Scores
from ...dsl.native.arrays import Lists, row_of_each
from .measures import are_true, wilson

TOP, PRECISIONS = 5, (0.9, 0.95, 0.99)
_STEPS, _CURVE_POINTS = 1000, 20  # a spreadsheet of ours shows a score in thousandths


class Coding:
    """Adds up, in constant memory, how some documents' rankings agree with their labels."""

    def __init__(self) -> None:
        self._answers, self._right = np.zeros((2, _STEPS + 1))  # by the first answer's rounded score
        self._documents = self._in_top = 0

    def add(self, ranked: Scores, true: Lists) -> None:
        """`ranked` has up to TOP labels for each document."""
        is_right, firsts = are_true(Lists(ranked.starts, ranked.categories), true), np.unique(ranked.starts)[:-1]
        steps = np.rint(ranked.scores[firsts] * _STEPS).astype(np.int64)
        self._answers += np.bincount(steps, minlength=_STEPS + 1)
        self._right += np.bincount(steps, is_right[firsts], _STEPS + 1)
        self._documents += len(true.starts) - 1
        self._in_top += len(np.unique(row_of_each(ranked.starts)[is_right]))

    def figures(self) -> dict[str, Any]:
        """Each `low` and `high` is an end of a 95% interval."""
        steps = np.flatnonzero(self._answers)[::-1]
        coded, right, documents = self._answers[steps].cumsum(), self._right[steps].cumsum(), max(self._documents, 1)
        shares, precisions, (lows, highs) = coded / documents, right / coded, wilson(right, coded)

        def automation(precision: float) -> dict[str, Any]:
            share, low, high = (shares[each >= precision].max(initial=0) for each in (precisions, lows, highs))
            score = steps[shares == share][0] / _STEPS if share else None
            return {"precision": precision, "share": share, "low": low, "high": high, "score": score}

        marks = np.linspace(0, 1, _CURVE_POINTS + 1)[1:]
        points = np.unique(shares.searchsorted(marks - 1e-9).clip(0, len(steps) - 1)) if len(steps) else steps
        curve = np.stack([steps / _STEPS, shares, precisions, lows, highs], axis=1)[points]
        figures = {
            "first_answer": _share(self._right.sum(), documents),
            "top_five": _share(self._in_top, documents),
            "automation": list(map(automation, PRECISIONS)),
            "curve": [dict(zip(("score", "share", "precision", "low", "high"), row, strict=True)) for row in curve],
        }
        return _rounded(figures)


def _share(count: float, total: int) -> dict[str, float]:
    return dict(zip(("share", "low", "high"), (count / total, *wilson(count, total)), strict=True))


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    return list(map(_rounded, value)) if isinstance(value, list) else value if value is None else round(float(value), 4)
