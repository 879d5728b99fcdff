"""The metrics that show whether documents are still like the training's. They hold no text, and few labels."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric

from ...dsl.engine import census
from ...dsl.folder.record import MOST_ROOTS, Baseline
from ...dsl.native.arrays import Array

_OTHER = "(other)"
_EXPECTED = {
    "uncoded": "The share of documents without a most specific tag",
    "unknown_words": "The share of unknown words",
    "best_score": "The mean best score",
}
ROW = np.dtype(
    [
        ("counts", np.float64, census.FIRST_BAND + census.BANDS),
        ("expected", np.float64, 1 + len(_EXPECTED)),  # whether there is a baseline, and then its figures
        ("tagged", np.float64, MOST_ROOTS + 1),
        ("usual", np.float64, MOST_ROOTS + 1),
        ("roots", "U128", MOST_ROOTS + 1),  # the first is all that found no place of their own
    ],
    align=True,
)
"""What each worker keeps in shared memory. A top-level category keeps its place through reloads."""


class DriftCounters:
    """One worker's. It is thread-safe."""

    def __init__(self, row: Array) -> None:
        self._counts, self._expected, self._tagged, self._usual, self._roots = (
            row[name][0] for name in ROW.names or ()
        )
        self._places = {str(root): place for place, root in enumerate(self._roots) if root}
        self._lock = threading.Lock()

    def expect(self, baseline: Baseline | None) -> None:
        """Publish what the training of the rules that now serve has measured."""
        with self._lock:
            self._expected[:] = [1, *(getattr(baseline, name) for name in _EXPECTED)] if baseline else 0
            self._usual[:] = 0
            for root, share in baseline.roots.items() if baseline else ():
                self._usual[self._place(root)] += share

    def add(self, parts: Sequence[census.Census], ids: Sequence[str], refused: int) -> None:
        """A document that was refused went through the engine as an empty one."""
        with self._lock:
            for counts, roots in parts:
                if refused:
                    counts[[census.UNCODED, census.FIRST_BAND]] -= refused
                self._counts += counts
                refused = 0
                for root, count in Counter[int](roots.tolist()).items():
                    self._tagged[self._place(ids[root])] += count

    def _place(self, root: str) -> int:
        if (root := root[-128:]) not in self._places and len(self._places) < MOST_ROOTS:
            self._places[root] = len(self._places) + 1
            self._roots[self._places[root]] = root
        return self._places.get(root, 0)


def drift_metrics(rows: Array) -> Iterator[Metric]:
    """Of all workers together."""
    counts = rows["counts"].sum(axis=0).tolist()
    uncoded = counts[census.UNCODED]
    yield CounterMetricFamily("taxorule_uncoded_documents", "Those without a most specific tag.", uncoded)
    yield CounterMetricFamily("taxorule_words", "Words that were read.", counts[census.WORDS])
    yield CounterMetricFamily("taxorule_unknown_words", "Those that no rule or cue has.", counts[census.UNKNOWN_WORDS])
    bounds = [*(str(band / census.BANDS) for band in range(1, census.BANDS)), "+Inf"]
    buckets = list(zip(bounds, accumulate(counts[census.FIRST_BAND :]), strict=True))
    total = counts[census.SCORE_SUM]
    yield HistogramMetricFamily("taxorule_best_score", "Of each document, for a label.", buckets, total)
    tagged = CounterMetricFamily("taxorule_category_documents", "Documents by top-level category.", labels=["category"])
    usual = GaugeMetricFamily("taxorule_training_category_share", "Their shares in training.", labels=["category"])
    totals, shares = Counter[str](), dict[str, float]()
    for root, count, share in zip(*(rows[name].ravel().tolist() for name in ("roots", "tagged", "usual")), strict=True):
        totals[root or _OTHER] += count
        shares |= {root or _OTHER: share} if share else {}
    for family, values in ((tagged, totals), (usual, shares)):
        for root, value in sorted(values.items()):
            family.add_metric([root], value)
        yield family
    has_baseline, *expected = rows["expected"].max(axis=0).tolist()
    for (name, meaning), value in zip(_EXPECTED.items(), expected, strict=True) if has_baseline else ():
        yield GaugeMetricFamily(f"taxorule_training_{name}", f"{meaning}, on held-out training documents.", value)
