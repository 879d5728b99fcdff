"""Prometheus metrics. Each worker counts in its own row of shared memory, and the supervisor adds the rows up."""

import threading
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from mmap import mmap

import numpy as np
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from .calls import Code, Method
from .drift import ROW as DRIFT_ROW
from .drift import DriftCounters, drift_metrics

_BUCKETS = (0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)

# A row holds four counts of documents and then, for each method, its status codes, buckets and seconds.
_DOCUMENTS, _UNTAGGED, _DOUBTFUL, _REFUSED, _FIRST_METHOD = range(5)
_METHOD_SIZE = len(Code) + len(_BUCKETS) + 2
_ROW_SIZE = _FIRST_METHOD + len(Method) * _METHOD_SIZE
_ROW = np.dtype([("traffic", np.float64, _ROW_SIZE), ("drift", DRIFT_ROW)], align=True)
ROW_BYTES = _ROW.itemsize


class Counters:
    """One worker's row. A successor carries on with it."""

    def __init__(self, memory: mmap, worker: int) -> None:
        self._row = memoryview(memory)[worker * ROW_BYTES :][: 8 * _ROW_SIZE].cast("d")
        self.drift = DriftCounters(np.frombuffer(memory, _ROW)["drift"][worker : worker + 1])
        self._lock = threading.Lock()

    def call(self, method: Method, code: Code) -> None:
        with self._lock:
            self._row[_FIRST_METHOD + method * _METHOD_SIZE + code] += 1

    def reply(
        self, method: Method, calls: int, seconds: float, tagged: int, untagged: int, doubtful: int, refused: int
    ) -> None:
        row, buckets = self._row, _FIRST_METHOD + method * _METHOD_SIZE + len(Code)
        with self._lock:
            row[buckets + bisect_left(_BUCKETS, seconds)] += calls
            row[buckets + len(_BUCKETS) + 1] += calls * seconds
            row[_DOCUMENTS] += tagged + untagged
            row[_UNTAGGED] += untagged
            row[_DOUBTFUL] += doubtful
            row[_REFUSED] += refused


@dataclass
class Status:
    """What the supervisor knows."""

    revision: str = ""
    loaded_at: float = 0
    reloads: int = 0
    failed_reloads: int = 0
    reload_error: str = ""
    ready_workers: int = 0
    restarts: int = 0


class ServiceCollector(Collector):
    def __init__(self, memory: mmap, status: Status) -> None:
        self._rows, self._status = np.frombuffer(memory, _ROW), status

    def collect(self) -> Iterator[Metric]:
        yield from self._traffic(self._rows["traffic"].sum(axis=0).tolist())
        yield from drift_metrics(self._rows["drift"])
        status = self._status
        reloads = CounterMetricFamily("taxorule_reloads", "Reloads after the start.", labels=["result"])
        reloads.add_metric(["success"], status.reloads)
        reloads.add_metric(["failure"], status.failed_reloads)
        revision = GaugeMetricFamily("taxorule_rule_set_info", "The revision that is serving.", labels=["revision"])
        revision.add_metric([status.revision], 1)
        yield from (reloads, revision)
        yield GaugeMetricFamily("taxorule_last_reload_failed", "1 while older rules serve.", bool(status.reload_error))
        yield GaugeMetricFamily("taxorule_rule_set_loaded_seconds", "When, in Unix time.", status.loaded_at)
        yield GaugeMetricFamily("taxorule_workers_ready", "Workers that are serving.", status.ready_workers)
        yield CounterMetricFamily("taxorule_worker_restarts", "Workers that died.", status.restarts)

    def _traffic(self, row: list[float]) -> Iterator[Metric]:
        calls = CounterMetricFamily("taxorule_calls", "Finished calls.", labels=["method", "code"])
        latency = HistogramMetricFamily(
            "taxorule_latency_seconds", "From a request's last byte to its reply.", labels=["method"]
        )
        for method in Method:
            counts = row[_FIRST_METHOD + method * _METHOD_SIZE :][:_METHOD_SIZE]
            for code, count in zip(Code, counts, strict=False):
                if count or code is Code.OK:
                    calls.add_metric([method.name, code.name], count)
            bounds = [*(str(float(bound)) if bound >= 1 else f"{bound:.5f}".rstrip("0") for bound in _BUCKETS), "+Inf"]
            buckets = list(zip(bounds, accumulate(counts[len(Code) : -1]), strict=True))
            latency.add_metric([method.name], buckets, counts[-1])
        yield from (calls, latency)
        yield CounterMetricFamily("taxorule_documents", "Documents that were read.", row[_DOCUMENTS])
        yield CounterMetricFamily("taxorule_untagged_documents", "Those that got no tag.", row[_UNTAGGED])
        yield CounterMetricFamily("taxorule_boundary_documents", "Those in the boundary region.", row[_DOUBTFUL])
        yield CounterMetricFamily("taxorule_refused_documents", "Documents that were refused.", row[_REFUSED])
