"""Serves the workbench on loopback, to the one person who has the address with its token."""

import asyncio
import inspect
import secrets
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from typing import Any

import orjson
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from ...dsl.errors import Diagnostic, InputError
from ..bench import Bench
from ..editing.versions import NeedsCompiling
from .calls import Calls
from .page import page_of

LONGEST_REQUEST = 4 << 20

_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def serve(bench: Bench, listener: socket.socket, token: str, announce: Callable[[str], None]) -> None:
    """Run until a signal ends it. `announce` gets the address to open, once the page can answer at once."""
    (ip, port), calls = listener.getsockname()[:2], Calls(bench)
    host = f"[{ip}]:{port}" if ":" in ip else f"{ip}:{port}"
    calls.status()
    bench.now.version.tags(["warm"])
    announce(f"http://{host}/?token={token}")
    app = _application(calls, {host, f"localhost:{port}"}, token)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, server_header=False)).run([listener])


def _application(calls: Calls, hosts: set[str], token: str) -> Starlette:
    worker, page = ThreadPoolExecutor(1), page_of(None)
    public = {name: getattr(calls, name) for name in vars(Calls) if not name.startswith("_")}

    def refusal(request: Request, given: str) -> Response | None:
        host = request.headers.get("host")
        if host not in hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("The workbench answers only its own page.", 403, _HEADERS)
        if not secrets.compare_digest(given.encode(), token.encode()):
            return PlainTextResponse("Open the address that taxorule workbench printed, with its token.", 403, _HEADERS)
        return None

    async def front(request: Request) -> Response:
        return refusal(request, request.query_params.get("token", "")) or Response(page, 200, _HEADERS, "text/html")

    async def call(request: Request) -> Response:
        if refused := refusal(request, request.headers.get("authorization", "").removeprefix("Bearer ")):
            return refused
        name, length = request.path_params["name"], request.headers.get("content-length", "")
        if not length.isdecimal() or int(length) > LONGEST_REQUEST:
            return _fault(413, Diagnostic("too-long", f"a text can have at most {LONGEST_REQUEST >> 20} MB"))
        try:
            method, arguments = public[name], orjson.loads(await request.body())
            inspect.signature(method).bind(**arguments)
        except (KeyError, TypeError, orjson.JSONDecodeError):
            return _fault(400, Diagnostic("call", "the workbench knows no such call"))
        try:
            return _json(200, await asyncio.wrap_future(worker.submit(partial(method, **arguments))))
        except InputError as error:
            return _fault(422, *error.diagnostics)
        except NeedsCompiling:
            return _fault(422, Diagnostic("expression", "this is not a sound rule or test"))
        except OSError as error:
            return _fault(422, Diagnostic("system", str(error.strerror), str(error.filename or "")))

    return Starlette(routes=[Route("/", front), Route("/api/{name}", call, methods=["POST"])])


def _fault(status: int, *faults: Diagnostic) -> Response:
    return _json(status, {"faults": list(map(asdict, faults))})


def _json(status: int, content: Any) -> Response:
    return Response(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), status, _HEADERS, "application/json")
