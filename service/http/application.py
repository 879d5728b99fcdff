"""Carries Connect's unary calls to the service: a POST or a GET to the method's gRPC path."""

import asyncio
import math
import time
from base64 import urlsafe_b64decode
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import parse_qsl, urlsplit

import orjson
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ..config import Config
from ..core.calls import SERVICE, Busy, Code, Method, Refusal
from ..core.json_replies import JsonReplies
from ..core.service import Service, refusal_for
from .codecs import ENCODINGS, JSON, PROTO, decoded, from_json, too_long
from .connections import IDLE_SECONDS, Connection
from .sharing import SharedPasses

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
_BODY_SECONDS = 60  # for which a caller may stall in sending its request, or in reading a part of its reply
_PART_BYTES = 1 << 18
_MOST_SHARED_BYTES = 1 << 14  # of a call that shares a pass
_ENDED = "the call has ended"


def application(config: Config, service: Service) -> ASGIApp:
    calls = _Calls(config, service)
    for_pages = CORSMiddleware(calls, config.http_origins, ["GET", "POST"], ["*"], expose_headers=["retry-after"])
    return for_pages if config.http_origins else partial(_route, calls, for_pages)


async def _route(calls: ASGIApp, for_pages: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    await (for_pages if scope["method"] == "OPTIONS" else calls)(scope, receive, send)


class _Request:
    """What is read of a request's head. Starlette's own class takes longer than tagging does."""

    def __init__(self, scope: Scope, receive: Receive) -> None:
        self.pairs = [(name.decode("latin-1"), value.decode("latin-1")) for name, value in scope["headers"]]
        self.headers, self.verb, self.receive = dict(reversed(self.pairs)), scope["method"], receive
        self.method, self.query = _METHODS.get(scope["path"]), dict[str, str]()
        if self.verb == "GET":
            self.query = dict(parse_qsl(scope["query_string"].decode("latin-1"), encoding="latin-1"))
            self.content_type = f"application/{self.query.get('encoding')}"
            self.encoding = self.query.get("compression", "identity")
        else:
            self.content_type = self.headers.get("content-type", "").partition(";")[0].strip().lower()
            self.encoding = self.headers.get("content-encoding", "identity").lower()


class _Calls:
    def __init__(self, config: Config, service: Service) -> None:
        self._config, self._service, self._threads = config, service, ThreadPoolExecutor(config.limits.calls)
        self._json, self._hosts = JsonReplies(), {urlsplit(origin).hostname for origin in config.http_origins}
        self._shared = SharedPasses(service, self._json)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, connection = _Request(scope, receive), scope["state"]["connection"]
        if not self._service.secrets.keep(connection.keys):
            refusal = Refusal(Code.UNAUTHENTICATED, "the clients' authority was replaced; connect again")
            await _refused(refusal, {"Connection": "close"})(scope, receive, send)
        elif response := self._turned_away(request) or await self._answer(request, connection, send):
            await response(scope, receive, send)
        connection.allow(IDLE_SECONDS)

    def _turned_away(self, request: _Request) -> Response | None:
        """The response to a request that is no call of the service."""
        method, origin = request.method, request.headers.get("origin")
        # A browser names the page behind every POST, even one whose host name was pointed at this server.
        if origin is not None and origin not in self._config.http_origins:
            return _failure(403, "permission_denied", "this page's origin is not among the server's --http-origin")
        if method is None:
            return _failure(404, "unimplemented", f"send a POST to /{SERVICE}/Tag, TagBatch or GetRuleSet")
        if method is Method.TagStream:
            return _failure(501, "unimplemented", "only gRPC has streams; use TagBatch")
        if request.verb not in ("GET", "POST"):
            return _failure(405, "unimplemented", "send a POST or a GET", {"Allow": "GET, POST"})
        if request.verb == "GET" and origin is None and self._may_be_a_page(request):
            return _failure(403, "permission_denied", "under this host name, a GET needs a token or TLS; send a POST")
        if request.content_type not in (JSON, PROTO):
            wanted = "?encoding=json" if request.verb == "GET" else f"Content-Type: {JSON}"
            return _failure(415, "unimplemented", f"send {wanted}", {"Accept-Post": f"{JSON}, {PROTO}"})
        if request.encoding not in ENCODINGS:
            return _failure(501, "unimplemented", "compress with gzip, or not at all", {"Accept-Encoding": "gzip"})
        return None

    def _may_be_a_page(self, request: _Request) -> bool:
        """Whether a GET could be from a page whose host name was pointed at this server. That names no origin."""
        host = request.headers.get("host", "").lower().partition(":")[0]
        is_open = self._service.secrets.tokens is None and not self._service.secrets.keys
        return is_open and "." in host and bool(host.strip("0123456789.")) and host not in self._hosts

    async def _answer(self, request: _Request, connection: Connection, send: Send) -> Response | None:
        """Send the reply, or give the response for a failure. The call keeps its place until all is read."""
        assert request.method is not None, "others were turned away"
        method, code, content_type = request.method, Code.CANCELLED, request.content_type
        try:
            self._service.admit(method, request.pairs)
        except Refusal as refusal:
            return _refused(refusal)
        try:
            connection.deadline, connection.was_admitted, connection.is_in_call = math.inf, True, True
            parts = await self._reply(method, request)
            code = Code.OK
            await _send(send, connection, content_type, parts)
        except Exception as error:
            code = (refusal := refusal_for(error)).code
            return _refused(refusal)
        finally:
            connection.is_in_call = False
            self._service.finish(method, code)

    def _parts(self, reply: bytes, method: Method, content_type: str) -> Iterator[bytes]:
        for piece in self._json.parts(reply, method) if content_type == JSON else [reply]:
            yield from (piece[start : start + _PART_BYTES] for start in range(0, len(piece), _PART_BYTES))

    async def _reply(self, method: Method, request: _Request) -> Iterator[bytes]:
        deadline, limits = time.monotonic() + _seconds(request), self._config.limits
        body = await _body(request, limits.message_bytes, deadline)
        is_short = len(body) <= _MOST_SHARED_BYTES and request.encoding == "identity"
        may_share = is_short and method is Method.Tag and request.content_type == JSON and time.monotonic() < deadline
        if may_share and (reply := await self._shared.reply(*from_json(body, method, 1))):
            return iter([reply])
        return self._parts(await self._in_a_thread(method, request, body, deadline), method, request.content_type)

    async def _in_a_thread(self, method: Method, request: _Request, body: bytes, deadline: float) -> bytes:
        hangup = asyncio.ensure_future(request.receive())

        def is_wanted() -> bool:
            return not hangup.done() and time.monotonic() < deadline

        def work() -> bytes:
            message = decoded(body, method, request.content_type, request.encoding, self._config.limits)
            return self._service.reply(method, message, is_wanted)

        try:
            return await asyncio.wrap_future(self._threads.submit(work))
        except Refusal:
            if time.monotonic() < deadline:
                raise
            raise Refusal(Code.DEADLINE_EXCEEDED, _ENDED) from None
        finally:
            hangup.cancel()


async def _send(send: Send, connection: Connection, content_type: str, parts: Iterator[bytes]) -> None:
    """Each part waits until the one before it has left."""
    part, following = next(parts, b""), next(parts, None)
    headers = [(b"content-type", content_type.encode()), (b"cache-control", b"no-store")]
    headers += [(b"content-length", b"%d" % len(part))] * (following is None)
    connection.allow(_BODY_SECONDS)
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    while following is not None:
        await send({"type": "http.response.body", "body": part, "more_body": True})
        connection.allow(_BODY_SECONDS)
        await asyncio.sleep(0)
        part, following = following, next(parts, None)
    await send({"type": "http.response.body", "body": part})


async def _body(request: _Request, limit: int, deadline: float) -> bytes:
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_long(limit)
    parts, size, has_more = list[bytes](), 0, True
    try:
        async with asyncio.timeout(min(_BODY_SECONDS, deadline - time.monotonic())):
            while has_more:
                if (message := await request.receive())["type"] == "http.disconnect":
                    raise Refusal(Code.CANCELLED, _ENDED)
                parts.append(message["body"])
                size, has_more = size + len(parts[-1]), message["more_body"]
                if size > limit:
                    raise too_long(limit)
    except TimeoutError:
        raise Refusal(Code.DEADLINE_EXCEEDED, _ENDED) from None
    return _message_in_query(request, limit) if request.verb == "GET" else b"".join(parts)


def _message_in_query(request: _Request, limit: int) -> bytes:
    message = request.query.get("message", "")
    try:
        is_base64 = request.query.get("base64") == "1"
        body = urlsafe_b64decode(message + "==") if is_base64 else message.encode("latin-1")
    except ValueError:
        raise Refusal(Code.INVALID_ARGUMENT, "the message is not in base64, as the query says") from None
    if len(body) > limit:
        raise too_long(limit)
    return body


def _seconds(request: _Request) -> float:
    if (given := request.headers.get("connect-timeout-ms")) is None:
        return float("inf")
    if not (given.isascii() and given.isdigit() and len(given) <= 10):
        raise Refusal(Code.INVALID_ARGUMENT, "Connect-Timeout-Ms is a whole number of up to ten digits")
    return int(given) / 1000


def _refused(refusal: Refusal, more: dict[str, str] | None = None) -> Response:
    headers = (more or {}) | ({"Retry-After": "1"} if isinstance(refusal, Busy) else {})
    headers |= {"WWW-Authenticate": "Bearer"} if refusal.code is Code.UNAUTHENTICATED else {}
    name = "canceled" if refusal.code is Code.CANCELLED else refusal.code.name.lower()
    return _failure(_STATUSES[refusal.code], name, refusal.message, headers)


def _failure(status: int, code: str, message: str, headers: dict[str, str] | None = None) -> Response:
    return Response(orjson.dumps({"code": code, "message": message}), status, headers, JSON)
