"""Keeps the workers alive, and on one revision."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO

from ..config import Config
from ..core.security import Secrets
from ..logs import log
from .children import Child
from .orders import Order, Report, State

_PATIENCE_SECONDS = {Report.PREPARED: 120, Report.SWITCHED: 15}  # a worker that takes longer is killed
_LONGEST_PAUSE_SECONDS = 5  # between the starts of a worker that keeps dying


@dataclass(eq=False)
class _Worker:
    child: Child
    ready: bool = False
    owes: Counter[Report] = field(default_factory=Counter)


class Pool:
    """`on_change` gets the number of ready workers and of deaths, whenever either changes."""

    def __init__(
        self, config: Config, counts: IO[bytes], bundle: IO[bytes], state: State, on_change: Callable[[int, int], None]
    ) -> None:
        self._config, self._counts, self._bundle, self._state = config, counts, bundle, state
        self._on_change, self._deaths = on_change, 0
        self._workers: list[_Worker] = []
        self._changed, self._stopping = threading.Condition(), threading.Event()
        self._keepers = [threading.Thread(target=self._keep, args=(i,), daemon=True) for i in range(config.workers)]
        for keeper in self._keepers:
            keeper.start()

    def publish(self, reload_error: str, bundle: IO[bytes] | None) -> None:
        """All workers warm up a new bundle before any of them switches to it."""
        with self._changed:
            if bundle:
                self._bundle.close()
                self._bundle = bundle
                self._order(Order.PREPARE, bundle, Report.PREPARED)
            self._state = self._state._replace(reload_error=reload_error)
            self._order(self._state, None, Report.SWITCHED)

    def renew(self, secrets: Secrets) -> None:
        """Give all workers new secrets, even in the middle of a reload."""
        with self._changed:
            self._state = self._state._replace(secrets=secrets)
            for worker in self._workers:
                worker.child.tell(secrets)

    def check(self) -> None:
        """Replace any worker that has hung."""
        self.publish(self._state.reload_error, None)

    def drain(self) -> None:
        with self._changed:
            self._stopping.set()
            for worker in self._workers:
                if worker.ready:
                    worker.child.tell(Order.DRAIN)
                else:
                    worker.child.process.kill()
            self._changed.wait_for(lambda: not self._workers, self._config.drain_seconds + 5)
            for worker in self._workers:
                worker.child.process.kill()
        for keeper in self._keepers:
            keeper.join()

    def _order(self, order: Order | State, bundle: IO[bytes] | None, answer: Report) -> None:
        def late() -> list[_Worker]:
            """The workers that owe an answer. One that is still starting holds nobody up."""
            return [worker for worker in self._workers if worker.ready and worker.owes[answer]]

        for worker in self._workers:
            worker.owes[answer] += 1
            worker.child.tell(order, bundle)
        self._changed.wait_for(lambda: not late(), _PATIENCE_SECONDS[answer])
        for worker in late():
            worker.child.process.kill()

    def _keep(self, number: int) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            started = time.monotonic()
            try:
                self._run(number)
            except OSError as error:
                log("worker not started", logging.ERROR, worker=number, error=str(error))
                with self._changed:
                    self._deaths += 1
                    self._tell_change()
            pause = 0 if time.monotonic() - started > 10 else min(2 * pause + 0.05, _LONGEST_PAUSE_SECONDS)

    def _run(self, number: int) -> None:
        with self._changed:
            if self._stopping.is_set():
                return
            worker = _Worker(Child("worker"))
            self._workers.append(worker)
            worker.child.tell((self._config, number), self._counts)
            worker.child.tell(self._state, self._bundle)
        try:
            while True:
                self._hear(worker, number, worker.child.receive()[0])
        except EOFError:
            with self._changed:
                self._workers.remove(worker)
                status = worker.child.end()
                if not self._stopping.is_set():
                    self._deaths += 1
                    log("worker died", logging.ERROR, worker=number, worker_pid=worker.child.process.pid, status=status)
                self._tell_change()

    def _hear(self, worker: _Worker, number: int, report: Report) -> None:
        with self._changed:
            if report is Report.READY:
                worker.ready = True
                log("worker ready", worker=number, worker_pid=worker.child.process.pid)
            else:
                worker.owes[report] -= 1
            self._tell_change()

    def _tell_change(self) -> None:
        self._changed.notify_all()
        self._on_change(0 if self._stopping.is_set() else sum(each.ready for each in self._workers), self._deaths)
