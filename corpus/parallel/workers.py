"""Runs work in threads or on a cluster, and reports progress."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, TypeVar

from .cluster import Cluster

R = TypeVar("R")
S = TypeVar("S")
T = TypeVar("T")

Report = Callable[[str, float], None]
"""Takes the name of a stage, and the share of it that is done."""


def usable_cores() -> int:
    """It heeds the process's affinity, and a container's CPU quota."""
    from joblib import cpu_count

    return cpu_count()


class PerThread(threading.local, Generic[S]):
    """What `make` gives, made once for each thread that asks."""

    def __init__(self, make: Callable[[], S]) -> None:
        self._make, self._made = make, list[S]()

    def get(self) -> S:
        if not self._made:
            self._made.append(self._make())
        return self._made[0]


@dataclass(frozen=True)
class Workers:
    jobs: int = field(default_factory=usable_cores)
    report: Report = lambda stage, done: None
    cluster: Cluster | None = None

    @property
    def here(self) -> "Workers":
        return replace(self, cluster=None)

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """On this machine."""
        with self.here.pool() as submit:
            return [future.result() for future in [submit(work, (), item) for item in items]]

    def stream(
        self, work: Callable[..., R], shared: Sequence[Any], items: Iterable[T], use: Callable[[R], object]
    ) -> None:
        """`use(work(*shared, item))` for each item, in order, with only a few items in memory.

        If `items` raises, all that came before is used first.
        """
        if self.jobs == 1 and not self.cluster:
            for item in items:
                use(work(*shared, item))
            return
        used, has_failed = deque[Future[None]](), threading.Event()

        def finish(result: Future[R]) -> None:
            try:
                if not has_failed.is_set():
                    use(result.result())
            except BaseException:
                has_failed.set()
                raise

        # Results have a thread of their own, so that they do not wait for the next item to be read.
        window = 2 * self._threads()
        with self.pool() as submit, ThreadPoolExecutor(1) as user:
            try:
                for item in items:
                    used.append(user.submit(finish, submit(work, shared, item)))
                    while len(used) > window or (used and used[0].done()):
                        used.popleft().result()
            except KeyboardInterrupt:
                has_failed.set()
                raise
        for each in used:
            each.result()

    @contextmanager
    def pool(self) -> Iterator[Callable[[Callable[..., Any], Sequence[Any], Any], Future[Any]]]:
        """Gives what starts `work(*shared, item)`. Each shared object goes to each worker of a cluster once."""
        pool = ThreadPoolExecutor(self._threads())
        try:
            yield partial(pool.submit, self.cluster.call if self.cluster else _call)
        except BaseException:
            if self.cluster:
                self.cluster.close()  # or calls that wait for a worker would never end
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def _threads(self) -> int:
        return self.cluster.calls() if self.cluster else self.jobs


def _call(work: Callable[..., R], shared: Sequence[Any], item: Any) -> R:
    return work(*shared, item)
