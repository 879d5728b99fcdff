"""Runs the work for each category in threads, and reports progress."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from ..dsl.arrays import Array

R = TypeVar("R")
S = TypeVar("S")

Report = Callable[[str, float], None]
"""Takes the name of a stage, and the share of it that is done."""

_TASKS = 400


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    jobs: int = field(default_factory=usable_cores)
    report: Report = lambda stage, done: None

    def map(self, stage: str, costs: Array, prepare: Callable[[], S], work: Callable[[S, int], R]) -> list[R]:
        """`work(state, i)` for each i, the costliest first. Each thread has its own state from `prepare`.

        A stage without a name is not reported.
        """
        report = self.report if stage else lambda stage, done: None
        report(stage, 0)
        order = np.argsort(-costs, kind="stable")
        done = np.cumsum(costs[order] + 1) / (costs + 1).sum()
        ends = np.unique(np.append(np.searchsorted(done, np.linspace(0, 1, _TASKS)[1:-1]) + 1, len(order)))
        local = threading.local()

        def run(task: Array) -> list[R]:
            if not hasattr(local, "state"):
                local.state = prepare()
            return [work(local.state, i) for i in task.tolist()]

        results: list[R] = []
        pool = ThreadPoolExecutor(self.jobs)
        try:
            for part in pool.map(run, np.split(order, ends[:-1])):
                results += part
                report(stage, float(done[len(results) - 1]))
        finally:
            pool.shutdown(cancel_futures=True)
        return [results[place] for place in np.argsort(order).tolist()]
