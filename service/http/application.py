"""Carries Connect's unary calls to the service: a POST to the method's gRPC path."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import orjson
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ..config import Config
from ..core.calls import SERVICE, Busy, Code, Method, Refusal
from ..core.service import Service, refusal_for
from .codecs import ENCODINGS, JSON, PROTO, decoded, encoded, too_long

_METHODS = {f"/{SERVICE}/{each.name}": each for each in Method}
_STATUSES = {
    Code.CANCELLED: 499,
    Code.INVALID_ARGUMENT: 400,
    Code.DEADLINE_EXCEEDED: 504,
    Code.RESOURCE_EXHAUSTED: 429,
    Code.FAILED_PRECONDITION: 400,
    Code.INTERNAL: 500,
    Code.UNAUTHENTICATED: 401,
}
_CALLERS_HEADERS = (
    "authorization",
    "connect-protocol-version",
    "connect-timeout-ms",
    "content-encoding",
    "x-user-agent",
)
_BODY_SECONDS = 60  # after which a caller who has stalled loses its place
_ENDED = "the call has ended"


def application(config: Config, service: Service) -> ASGIApp:
    calls = _Calls(config, service)
    return CORSMiddleware(calls, config.http_origins, ["POST"], _CALLERS_HEADERS, expose_headers=["retry-after"])


class _Calls:
    def __init__(self, config: Config, service: Service) -> None:
        self._config, self._service, self._threads = config, service, ThreadPoolExecutor(config.limits.calls)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        await (self._turned_away(request) or await self._answer(request))(scope, receive, send)

    def _turned_away(self, request: Request) -> Response | None:
        """The response to a request that is no call of the service."""
        method, origin = _METHODS.get(request.scope["path"]), request.headers.get("origin")
        # A browser names the page behind every POST, even one whose host name was pointed at this server.
        if origin is not None and origin not in self._config.http_origins:
            return _failure(403, "permission_denied", "this page's origin is not among the server's --http-origin")
        if method is None:
            return _failure(404, "unimplemented", f"send a POST to /{SERVICE}/Tag, TagBatch or GetRuleSet")
        if method is Method.TagStream:
            return _failure(501, "unimplemented", "only gRPC has streams; use TagBatch")
        if request.method != "POST":
            return _failure(405, "unimplemented", "send a POST", {"Allow": "POST"})
        if _content_type(request) not in (JSON, PROTO):
            return _failure(415, "unimplemented", f"send Content-Type: {JSON}", {"Accept-Post": f"{JSON}, {PROTO}"})
        if _encoding(request) not in ENCODINGS:
            return _failure(501, "unimplemented", "compress with gzip, or not at all", {"Accept-Encoding": "gzip"})
        return None

    async def _answer(self, request: Request) -> Response:
        method, code = _METHODS[request.scope["path"]], Code.CANCELLED
        try:
            self._service.admit(method, request.headers.items())
        except Refusal as refusal:
            return _refused(refusal)
        try:
            body, code = await self._reply(method, request), Code.OK
            return Response(body, media_type=_content_type(request))
        except Exception as error:
            code = (refusal := refusal_for(error)).code
            return _refused(refusal)
        finally:
            self._service.finish(method, code)

    async def _reply(self, method: Method, request: Request) -> bytes:
        deadline = time.monotonic() + _seconds(request)
        content_type = _content_type(request)
        limits = self._config.limits
        try:
            async with asyncio.timeout(min(_BODY_SECONDS, deadline - time.monotonic())):
                body = await _body(request, limits.message_bytes)
        except (TimeoutError, ClientDisconnect) as error:
            raise Refusal(
                Code.DEADLINE_EXCEEDED if isinstance(error, TimeoutError) else Code.CANCELLED, _ENDED
            ) from None
        hangup = asyncio.ensure_future(request.receive())

        def is_wanted() -> bool:
            return not hangup.done() and time.monotonic() < deadline

        def work() -> bytes:
            message = decoded(body, method, content_type, _encoding(request), limits)
            return encoded(self._service.reply(method, message, is_wanted), method, content_type)

        try:
            return await asyncio.wrap_future(self._threads.submit(work))
        except Refusal:
            if time.monotonic() < deadline:
                raise
            raise Refusal(Code.DEADLINE_EXCEEDED, _ENDED) from None
        finally:
            hangup.cancel()


async def _body(request: Request, limit: int) -> bytes:
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_long(limit)
    body = bytearray()
    async for part in request.stream():
        if len(body) + len(part) > limit:
            raise too_long(limit)
        body += part
    return bytes(body)


def _content_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _encoding(request: Request) -> str:
    return request.headers.get("content-encoding", "identity").lower()


def _seconds(request: Request) -> float:
    if (given := request.headers.get("connect-timeout-ms")) is None:
        return float("inf")
    if not (given.isascii() and given.isdigit() and len(given) <= 10):
        raise Refusal(Code.INVALID_ARGUMENT, "Connect-Timeout-Ms is a whole number of up to ten digits")
    return int(given) / 1000


def _refused(refusal: Refusal) -> Response:
    headers = {"Retry-After": "1"} if isinstance(refusal, Busy) else {}
    headers |= {"WWW-Authenticate": "Bearer"} if refusal.code is Code.UNAUTHENTICATED else {}
    name = "canceled" if refusal.code is Code.CANCELLED else refusal.code.name.lower()
    return _failure(_STATUSES[refusal.code], name, refusal.message, headers)


def _failure(status: int, code: str, message: str, headers: dict[str, str] | None = None) -> Response:
    return Response(orjson.dumps({"code": code, "message": message}), status, headers, JSON)
