"""A worker's uvicorn server, which runs in a thread beside grpcio's."""

import asyncio
import logging
import math
import socket
import threading

import uvicorn
import uvloop

from ..config import Address, Config
from ..core.service import Service
from .application import application
from .connections import IDLE_SECONDS, Connection, Connections
from .protocol import Protocol

_BACKLOG = 2048


class HttpServer:
    """It listens once it is made."""

    def __init__(self, address: Address, config: Config, service: Service) -> None:
        listener = socket.create_server(address, family=address.family, backlog=_BACKLOG, reuse_port=config.workers > 1)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        listener.setblocking(False)
        logging.getLogger("uvicorn.error").setLevel(logging.ERROR)  # it warns of each stranger's bad request
        settings = uvicorn.Config(
            application(config, service),
            interface="asgi3",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=IDLE_SECONDS,
            timeout_graceful_shutdown=math.ceil(config.drain_seconds),
        )
        settings.load()
        self._server, self._drain_seconds = uvicorn.Server(settings), config.drain_seconds
        self._connections = Connections(service, config.limits.calls, self._protocol_for)
        self._thread = threading.Thread(target=uvloop.run, args=(self._serve(listener),), daemon=True)
        self._thread.start()

    def _protocol_for(self, connection: Connection) -> asyncio.Protocol:
        return Protocol(self._server.config, self._server.server_state, app_state={"connection": connection})

    async def _serve(self, listener: socket.socket) -> None:
        """uvicorn gets no listener, since it puts no bound on connections that send nothing."""
        serving = asyncio.create_task(self._server.serve(sockets=[]))
        with listener:
            accepting = asyncio.create_task(self._connections.accept_from(listener))
            while not (self._server.should_exit or serving.done() or accepting.done()):
                await asyncio.sleep(0.1)
                self._connections.sweep()
            accepting.cancel()
            await asyncio.wait([accepting])
        self._server.should_exit = True
        while not (await asyncio.wait([serving], timeout=0.1))[0]:
            self._connections.hurry()
            self._connections.sweep()
        await serving

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def drain(self) -> None:
        """Take no more calls, and wait for those that were accepted."""
        self._server.should_exit = True
        self._thread.join(self._drain_seconds + 1)
