"""Runs calls on a Dask cluster.

Large arguments are not dependencies of the tasks, since Dask drops spare copies of those between stages and
cannot replace one whose last holder died. A task that lacks one says so, and the client sends it to that worker.
"""

import contextlib
import threading
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ...dsl.errors import InputError, input_error
from ...dsl.io.cache import code_digest
from ...dsl.io.extras import needs

R = TypeVar("R")

_CONNECT_SECONDS, _WORKER_SECONDS = 10, 300
_MOST_CALLS, _MOST_SENDS = 512, 20


class _Lacking(NamedTuple):
    address: str
    keys: dict[str, int]
    """Each with its place among the shared arguments."""


def installed_code() -> str:
    root = Path(__file__).parents[2]
    return "".join(code_digest(root / package) for package in ("dsl", "corpus", "trainer"))


class Cluster:
    """A connection to a Dask scheduler. It is thread-safe."""

    def __init__(self, address: str, say: Callable[[str], None]) -> None:
        self._address, self._say, self._dask = address, say, needs("distributed", "dask")
        self._counting, self._has_given_up = threading.Lock(), False
        self._names: dict[int, tuple[str, object]] = {}  # by id; holding the object keeps its id its own
        self._sent: dict[str, Any] = {}
        self._sending = defaultdict[str, threading.Lock](threading.Lock)
        try:
            self._client = self._dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise self._fault(f"no Dask scheduler answers: {error}", "give one as tcp://HOST:PORT") from None

    def close(self) -> None:
        self._client.close()

    def calls(self) -> int:
        """How many should be under way, to keep all workers busy."""
        try:
            return min(_MOST_CALLS, 2 * self._threads() + 2)
        except OSError as error:
            raise self._lost(error) from None

    def call(self, work: Callable[..., R], shared: Sequence[Any], item: Any) -> R:
        names = [self._names.setdefault(id(each), (uuid.uuid4().hex, each))[0] for each in shared]
        for _ in range(_MOST_SENDS):
            try:
                result = self._result(_Call(work, names, item, installed_code()))
            except self._dask.KilledWorker:
                raise self._fault("one task has killed several workers", "give each worker more memory") from None
            except (CancelledError, OSError, ImportError, RuntimeError) as error:
                raise self._lost(error) from None
            if not isinstance(result, _Lacking):
                return result
            for key, place in result.keys.items():
                self._send(key, shared[place], result.address)
        raise self._fault("the workers keep losing their data", "give each worker more memory")

    def release(self, shared: object) -> None:
        """Free the workers' copies."""
        if named := self._names.pop(id(shared), None):
            for key in [key for key in list(self._sent) if key.startswith(named[0])]:
                self._sent.pop(key).release()

    def _result(self, call: "_Call") -> Any:
        future = self._client.submit(call, pure=False)
        while not future.done():
            try:
                return future.result(_CONNECT_SECONDS)
            except (TimeoutError, UnboundLocalError):  # Dask can raise the second when its wait runs out
                self._threads()
        return future.result()

    def _threads(self) -> int:
        """The number of threads of all workers, once there is a worker."""
        with self._counting:
            if not self._client.nthreads() and not self._has_given_up:
                self._say(f"Waiting up to {_WORKER_SECONDS} s for a worker...")
                with contextlib.suppress(self._dask.exceptions.WorkerStartTimeoutError):
                    self._client.wait_for_workers(1, _WORKER_SECONDS)
            if threads := sum(self._client.nthreads().values()):
                return threads
            self._has_given_up = True
        fix = "start one with `dask worker`, and run this again"
        raise self._fault(f"no worker has joined in {_WORKER_SECONDS} s", fix)

    def _lost(self, error: BaseException) -> InputError:
        reason = "the scheduler is gone" if isinstance(error, CancelledError | OSError) else error
        return self._fault(f"the cluster failed: {reason}", "see its logs, and run this again")

    def _send(self, key: str, value: object, address: str) -> None:
        # If the worker has died meanwhile, the next try goes to another.
        with self._sending[key], contextlib.suppress(OSError, KeyError, CancelledError):
            if key not in self._sent or self._sent[key].status != "finished":
                self._sent |= self._client.scatter({key: _Box(value)}, workers=[address])

    def _fault(self, message: str, fix: str) -> InputError:
        return input_error("cluster", message, self._address, fix=fix)


class _Box:
    """Keeps Dask from taking a container apart."""

    def __init__(self, value: Any) -> None:
        self.value = value


class _Call:
    """Dask would search bare arguments for tasks, item by item."""

    def __init__(self, work: Callable[..., Any], names: list[str], item: Any, code: str) -> None:
        self.work, self.names, self.item, self.code = work, names, item, code

    def __call__(self) -> Any:
        worker = needs("distributed", "dask").get_worker()
        if self.code != installed_code():
            message, fix = "this worker has another version of taxorule", "install the same one everywhere"
            raise input_error("cluster", message, worker.address, fix=fix)
        boxes = {key: worker.data.get(key) for key in (f"{name}-{worker.id}" for name in self.names)}
        if lacking := {key: place for place, (key, box) in enumerate(boxes.items()) if box is None}:
            return _Lacking(worker.address, lacking)
        return self.work(*(box.value for box in boxes.values()), self.item)
