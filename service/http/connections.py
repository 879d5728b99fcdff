"""Accepts HTTP connections, and closes those that only wait, so that they cannot use up the worker's descriptors."""

import asyncio
import resource
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from ..core.memory import new_memory
from ..core.security import Keys
from ..core.service import Service

_FIRST_SECONDS = 10  # in which a new connection must have sent the head of a request
IDLE_SECONDS = 75  # between requests; longer than load balancers usually keep a connection
_LAST_SECONDS = 1
_MOST_WAITING = 1000  # connections, beside one for each call that is admitted


class Connection:
    """`deadline` is when it is closed. It is infinite while a call is being read or worked on."""

    def __init__(self, accepted: socket.socket, keys: Keys | None) -> None:
        self.socket, self.keys = accepted, keys
        self.deadline, self.was_admitted = time.monotonic() + _FIRST_SECONDS, False
        self.is_in_call = False

    def allow(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds

    def close(self) -> None:
        """The event loop then finds the connection ended, whether it was reading, writing or shaking hands."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)


class Connections:
    """When there are too many, the one that has waited longest goes; a stranger's before any other."""

    def __init__(self, service: Service, calls: int, protocol_for: Callable[[Connection], asyncio.Protocol]) -> None:
        self._service, self._protocol_for = service, protocol_for
        self._most = min(calls + _MOST_WAITING, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2)
        self._open, self._starting = set[Connection](), set[asyncio.Task[None]]()

    async def accept_from(self, listener: socket.socket) -> None:
        while True:
            try:
                accepted, _ = await asyncio.get_running_loop().sock_accept(listener)
            except OSError:  # there is no descriptor left, or the caller has gone already
                await asyncio.sleep(0.1)
                continue
            if len(self._open) >= self._most:
                self.sweep()
            if len(self._open) >= self._most:
                self._close(min(self._open, key=lambda each: (each.was_admitted, each.deadline)))
            self._open.add(connection := Connection(accepted, self._service.secrets.keys))
            self._starting.add(task := asyncio.create_task(self._start(connection)))
            task.add_done_callback(self._starting.discard)
            await asyncio.sleep(0)  # so that a flood of connections does not keep calls waiting

    def sweep(self) -> None:
        """Close those whose time is up."""
        now = time.monotonic()
        for connection in [each for each in self._open if each.deadline < now or each.socket.fileno() < 0]:
            self._close(connection)

    def hurry(self) -> None:
        """Leave those that are in no call just the time for their last bytes. TLS would wait for the caller's."""
        for connection in (each for each in self._open if not each.is_in_call):
            connection.deadline = min(connection.deadline, time.monotonic() + _LAST_SECONDS)

    def _close(self, connection: Connection) -> None:
        connection.close()
        self._open.remove(connection)

    async def _start(self, connection: Connection) -> None:
        context = _context_of(connection.keys) if connection.keys else None
        with suppress(OSError):  # a failed handshake is the caller's to report
            loop = asyncio.get_running_loop()
            await loop.connect_accepted_socket(lambda: self._protocol_for(connection), connection.socket, ssl=context)


@lru_cache(1)
def _context_of(keys: Keys) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with new_memory() as file:  # Python reads a key only from a file
        file.write(keys.key + b"\n" + keys.certificate)
        file.seek(0)
        context.load_cert_chain(f"/dev/fd/{file.fileno()}")
    if keys.client_ca:
        context.load_verify_locations(cadata=keys.client_ca.decode("ascii", "ignore"))
        context.verify_mode = ssl.CERT_REQUIRED
    return context
