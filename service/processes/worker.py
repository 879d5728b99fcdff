"""A worker process: a gRPC server and perhaps an HTTP one, which do as the supervisor says."""

import gc
import os
import resource
import signal
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from ...dsl import Tagger
from ...dsl.bundle.codec import load_bundle
from ...dsl.folder.record import baseline_in
from ..config import Config
from ..core.answers import Answers
from ..core.memory import mapped
from ..core.metrics import Counters
from ..core.security import Secrets
from ..core.service import Service
from ..grpc.server import Health, start_tagging_server
from ..http.server import HttpServer
from ..logs import log_failure
from .children import Link, link_to_supervisor
from .orders import Order, Report, State

_DESCRIPTORS = 1 << 16


def main() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # the usual 1,024 descriptors leave little room for connections
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _DESCRIPTORS)), hard))
    link = link_to_supervisor()
    orders = SimpleQueue[tuple[Any, Any]]()
    signal.signal(signal.SIGTERM, lambda *_: orders.put((Order.DRAIN, None)))
    (config, number), counts = link.receive()
    state, bundle = link.receive()
    threading.Thread(target=_listen, args=(link, orders), daemon=True).start()
    counters = Counters(mapped(counts, writable=True), number)
    service, health = Service(config, number, counters, state.secrets, _load(bundle, config)), Health()
    service.reload_error = state.reload_error
    counters.drift.expect(baseline_in(service.answers.tagger.model.settings.record))
    server = start_tagging_server(config, service, health)
    http = config.http and HttpServer(config.http, config, service)
    health.report(True)
    gc.freeze()  # numba's many objects would lengthen every collection
    link.send(Report.READY)
    prepared, trusted, stopping = None, service.secrets.keys, list[threading.Event]()
    while (received := orders.get())[0] is not Order.DRAIN:
        order, bundle = received
        if order is Order.PREPARE:
            prepared = _load(bundle, config)
            link.send(Report.PREPARED)
        elif isinstance(order, Secrets):
            service.secrets = order
        elif http and not http.is_running:
            raise RuntimeError("the HTTP server has ended")
        elif isinstance(order, State):
            service.answers, prepared = prepared or service.answers, None
            service.secrets, service.reload_error = order
            counters.drift.expect(baseline_in(service.answers.tagger.model.settings.record))
        if not service.secrets.keep(trusted):  # grpcio closes its connections only by stopping
            old, server = server, start_tagging_server(config, service, health)
            stopping.append(old.stop(config.drain_seconds))
        trusted = service.secrets.keys
        if isinstance(order, State):
            link.send(Report.SWITCHED)
    health.enter_graceful_shutdown()
    stopping.append(server.stop(config.drain_seconds))
    if http:
        http.drain()
    for stopped in stopping:
        stopped.wait()


def _listen(link: Link, orders: SimpleQueue[tuple[Any, Any]]) -> None:
    try:
        while True:
            orders.put(link.receive())
    except EOFError:
        os._exit(1)  # the supervisor was killed


def _load(bundle: IO[bytes], config: Config) -> Answers:
    with bundle:
        answers = Answers(Tagger(load_bundle(mapped(bundle), str(config.rules))), config.limits)
    answers.warm_up()
    return answers


if __name__ == "__main__":
    try:
        main()
    except Exception as error:
        log_failure("worker failed", error)
        os._exit(1)
    os._exit(0)  # calls that outlasted the drain may still hold threads
