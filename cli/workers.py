"""The threads or the cluster that --jobs and --scheduler ask for."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from .output import say

if TYPE_CHECKING:
    from ..corpus.parallel.workers import Workers


@contextmanager
def workers_for(
    jobs: int | None, scheduler: str | None, report: Callable[[str, float], None] = lambda stage, done: None
) -> "Iterator[Workers]":
    from ..corpus.parallel.cluster import Cluster
    from ..corpus.parallel.workers import Workers, usable_cores

    cluster = Cluster(scheduler, say) if scheduler else None
    for name in ("distributed", "tornado") if cluster else ():  # their tracebacks would bury the message
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        yield Workers(jobs or usable_cores(), report, cluster)
    finally:
        if cluster:
            cluster.close()
