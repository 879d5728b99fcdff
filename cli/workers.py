"""The threads or the cluster that --jobs and --scheduler ask for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..trainer.running.workers import Workers


@contextmanager
def workers_for(
    jobs: int | None, scheduler: str | None, report: Callable[[str, float], None] = lambda stage, done: None
) -> "Iterator[Workers]":
    from ..trainer.running.cluster import Cluster
    from ..trainer.running.workers import Workers, usable_cores

    cluster = Cluster(scheduler) if scheduler else None
    try:
        yield Workers(jobs or usable_cores(), report, cluster)
    finally:
        if cluster:
            cluster.close()
