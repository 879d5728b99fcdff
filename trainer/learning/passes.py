"""The passes of a training over all categories: here or on a cluster, with progress and checkpoints."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import as_completed
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ...corpus.documents.labels import Labels
from ...corpus.parallel.cluster import installed_code
from ...corpus.parallel.workers import PerThread, Workers
from ...dsl.io.cache import plain_json
from ...dsl.native.arrays import Array
from ..indexing.sample import Sample
from ..indexing.teacher import Teacher
from ..options import Options
from .checkpoints import Checkpoints

R = TypeVar("R")

_TASKS, _LARGEST_TASK = 200, 64


class Learner(NamedTuple, Generic[R]):
    """How to learn one category. It may go to another machine, so its functions are a module's own, or partials."""

    start: Callable[[Sample], Callable[[], Any]]
    """Builds what all threads share, and returns what makes each one's problem."""
    learn: Callable[[Any, Sample, int], R]
    restore: Callable[[Any], R]
    """A result, from its JSON."""


class Stages:
    """`whole` has the documents of all the samples that it will be given."""

    def __init__(self, whole: Sample, options: Options, workers: Workers, teacher: Teacher | None = None) -> None:
        self.workers, self.teacher, self._whole = workers, teacher, replace(whole)
        self.checkpoints = Checkpoints(_facts(whole, options))

    def learn(self, name: str, sample: Sample, learner: Learner[R]) -> list[R]:
        """Each category's result."""
        results = {category: learner.restore(each) for category, each in self.checkpoints.next_stage().items()}
        costs, is_left = sample.sizes + 1, np.ones(len(sample.sizes), bool)
        is_left[list(results)] = False
        labels = None if sample.labels is self._whole.labels else sample.labels
        stage, done, total = _Stage(sample.members, labels, learner), int(costs[~is_left].sum()), int(costs.sum())
        self.workers.report(name, done / total)
        with self.workers.pool() as submit:
            tasks = _tasks_of(np.flatnonzero(is_left), costs)
            try:
                for future in as_completed([submit(_Stage.run, (stage, self._whole), task) for task in tasks]):
                    results |= (part := future.result())
                    self.checkpoints.add(part)
                    done += int(costs[list(part)].sum())
                    self.workers.report(name, done / total)
            finally:
                self.checkpoints.save()
        if self.workers.cluster:
            self.workers.cluster.release(stage)
        return [results[category] for category in range(len(costs))]


def _tasks_of(items: Array, costs: Array) -> list[list[int]]:
    """The costliest items are dealt out first, so each task has a mix, and those that are done predict the rest."""
    order = items[np.argsort(-costs[items], kind="stable")]
    count = min(len(order), max(_TASKS, len(order) // _LARGEST_TASK))
    return [order[task::count].tolist() for task in range(count)]


class _Stage:
    """Each process indexes the stage's documents once, when its first task comes."""

    def __init__(self, members: Array, labels: Labels | None, learner: Learner[Any]) -> None:
        """`labels` are the sample's own, where they are not those of the whole."""
        self._members, self._labels, self._learner, self._starting = members, labels, learner, threading.Lock()
        self._started: tuple[Sample, PerThread[Any]] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Stage, (self._members, self._labels, self._learner)

    def run(self, whole: Sample, categories: list[int]) -> dict[int, Any]:
        with self._starting:
            if not self._started:
                labels, stands_for = self._labels or whole.labels, max(1.0, len(whole) / max(len(self._members), 1))
                sample = replace(whole, members=self._members, labels=labels, stands_for=stands_for)
                sample.positives(0)  # listed once, before the threads ask
                self._started = sample, PerThread(self._learner.start(sample))
        sample, problems = self._started
        problem = problems.get()
        return {category: self._learner.learn(problem, sample, category) for category in categories}


def _facts(sample: Sample, options: Options) -> Iterator[Any]:
    (rows, *columns), (spellings, *kinds) = sample.matrix, sample.terms.vocabulary
    arrays = (*rows, *columns, *sample.labels.true, sample.checksums, sample.members, spellings.starts, *kinds)
    yield from (np.ascontiguousarray(each).data for each in arrays)
    yield plain_json([installed_code(), options.stated(), sample.learned_from])
    yield plain_json([sample.names, sample.examples, sorted(sample.guides.items())])
