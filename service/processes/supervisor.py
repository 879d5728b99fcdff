"""`taxorule serve`: owns the ports, the metrics and the signals, and reloads rules. It tags nothing itself."""

import logging
import signal
import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any

from prometheus_client import CollectorRegistry, start_http_server

from ...dsl.errors import InputError, input_error
from ..config import Config
from ..core.memory import mapped, new_memory
from ..core.metrics import ROW_BYTES, ServiceCollector, Status
from ..core.security import read_secrets, renewed_secrets, secret_files
from ..grpc.server import Health, start_health_server
from ..logs import log, log_failure, start_logging
from .orders import State
from .pool import Pool
from .ports import claim
from .source import Compiled, Source, fingerprint_of

_PORTS = ("listen", "http", "metrics", "health")
_POLL_SECONDS = 0.2
_CHECK_SECONDS = 2
_LONGEST_ERROR = 4000

_SCRAPE_SECONDS = 10  # for which a connection to the metrics may send nothing


def serve(config: Config) -> None:
    """Returns after SIGTERM or SIGINT, once calls are drained. Raises InputError if it cannot start."""
    start_logging()
    with ExitStack() as resources:
        addresses = {name: getattr(config, name) for name in _PORTS}
        claimed = {name: claim(address, resources) for name, address in addresses.items() if address}
        _Supervisor(replace(config, **claimed), resources).run()


class _Supervisor:
    def __init__(self, config: Config, resources: ExitStack) -> None:
        self._config, self._resources = config, resources
        self._secrets_read, self._secret_errors = fingerprint_of(secret_files(config)), list[str]()
        self._secrets, self._status, self._health = read_secrets(config), Status(), Health()
        self._source = Source(config.rules, config.settle_seconds)
        self._counts = resources.enter_context(new_memory())
        self._counts.truncate(ROW_BYTES * config.workers)
        # Signal handlers may only use queues. The main thread waits for the end; another does the work.
        self._ends, self._hangups = SimpleQueue[BaseException | None](), SimpleQueue[None]()
        self._reloads = SimpleQueue[None]()
        self._pool: Pool | None = None
        self._starting, self._has_served, self._is_ending = threading.Lock(), False, False

    def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self._ends.put(None))
        signal.signal(signal.SIGHUP, lambda *_: self._hangups.put(None))
        self._open_side_ports()
        threading.Thread(target=self._work, daemon=True).start()
        failure = self._wait_for_end()
        with self._starting:
            self._is_ending = True
        self._health.enter_graceful_shutdown()
        self._source.close()
        if self._pool:
            log("draining")
            self._pool.drain()
            log("stopped")
        if failure:
            raise failure

    def _wait_for_end(self) -> BaseException | None:
        while True:
            try:  # a signal that lands on another thread is handled only when this one wakes
                return self._ends.get(timeout=_POLL_SECONDS)
            except Empty:
                continue

    def _open_side_ports(self) -> None:
        if address := self._config.metrics:
            registry = CollectorRegistry()
            registry.register(ServiceCollector(mapped(self._counts), self._status))
            metrics: Any = start_http_server(address.port, address.host, registry)[0]
            metrics.RequestHandlerClass.timeout, metrics.handle_error = _SCRAPE_SECONDS, lambda *_: None
        if address := self._config.health:
            self._resources.callback(start_health_server(address, self._health).stop, None)

    def _work(self) -> None:
        try:
            compiled = self._source.compile(settle=False)
            self._adopt(compiled)
            with self._starting:
                if self._is_ending:
                    return
                self._pool = Pool(self._config, self._counts, compiled.bundle, State(self._secrets, ""), self._count)
            threading.Thread(target=self._guard, args=(self._pool,), daemon=True).start()
            checked = time.monotonic()
            while not self._is_ending:
                if time.monotonic() > checked + _CHECK_SECONDS:
                    self._pool.check()
                    checked = time.monotonic()
                if self._wants_reload():
                    self._reload(self._pool)
        except BaseException as error:
            self._ends.put(error)

    def _guard(self, pool: Pool) -> None:
        """Renews the secrets in a thread of its own, so that a revocation never waits for rules to compile."""
        files = secret_files(self._config)
        try:
            while not self._is_ending:
                try:
                    self._hangups.get(timeout=_POLL_SECONDS)
                except Empty:
                    if not self._config.watch or fingerprint_of(files) == self._secrets_read:
                        continue
                    time.sleep(self._config.settle_seconds)  # a half-written file would shut everyone out
                self._secrets_read = fingerprint_of(files)
                self._secrets, faults = renewed_secrets(self._config, self._secrets.keys)
                self._secret_errors = list(map(str, faults))
                pool.renew(self._secrets)
                self._reloads.put(None)
        except BaseException as error:
            self._ends.put(error)

    def _wants_reload(self) -> bool:
        started = time.monotonic()
        if self._config.watch and self._source.has_changed():
            return True
        try:  # a large folder is polled less often, so that watching takes at most a twentieth of a core
            self._reloads.get(timeout=max(_POLL_SECONDS, 20 * (time.monotonic() - started)))
        except Empty:
            return False
        return True

    def _reload(self, pool: Pool) -> None:
        while not self._reloads.empty():
            self._reloads.get()
        compiled, errors = None, self._secret_errors.copy()
        try:
            compiled = self._source.compile(settle=True)
        except InputError as error:
            errors.append(str(error))
        except OSError as error:
            log_failure("reload crashed", error)
            errors.append(str(error))
        if self._is_ending:
            return
        reason = "\n".join(errors)[:_LONGEST_ERROR].encode(errors="replace").decode()
        pool.publish(reason, compiled and compiled.bundle)
        if compiled:
            self._adopt(compiled)
        self._status.reload_error = reason
        if reason:
            self._status.failed_reloads += 1
            log("reload failed", logging.ERROR, revision=self._status.revision, error=reason)
        else:
            self._status.reloads += 1
            log("reloaded", revision=self._status.revision)

    def _adopt(self, compiled: Compiled) -> None:
        self._status.revision, self._status.loaded_at = compiled.revision, time.time()

    def _count(self, ready: int, deaths: int) -> None:
        config = self._config
        self._status.ready_workers, self._status.restarts = ready, deaths
        self._health.report(ready > 0)
        if self._has_served:
            return
        if ready == config.workers:
            self._has_served = True
            ports = {name: getattr(config, name) for name in _PORTS}
            addresses = {key: str(at) for key, at in ports.items() if at}
            log("serving", logging.INFO, revision=self._status.revision, **addresses)
        elif deaths and not ready:
            self._ends.put(input_error("worker", "a worker failed to start; the log above says where"))
