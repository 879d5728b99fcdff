"""A client that uses all of a server's workers, and rides out the death of one."""

import itertools
import random
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from types import TracebackType
from typing import Any, NamedTuple, Self

import grpc

from taxorule.v1 import tagger_pb2 as api
from taxorule.v1.tagger_pb2_grpc import TaggerServiceStub

from ..dsl.text.fields import Content

_CHUNK_DOCUMENTS, _CHUNK_BYTES = 500, 1 << 20
_FRAMING_BYTES = 32
_FIRST_CONTACT_SECONDS = 3
_SPREAD_SECONDS = 5
_BRIEFLY = api.GetRuleSetRequest(omit_categories=True)
_CHANNEL_OPTIONS = [
    ("grpc.use_local_subchannel_pool", 1),  # or all channels would share one connection, and so one worker
    ("grpc.lb_policy_name", "round_robin"),  # over the replicas behind a DNS name
    ("grpc.max_receive_message_length", -1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
]


class Tagged(NamedTuple):
    """One document's result. Its tags are protobuf messages with a category, a score, a region and any reasons."""

    id: str
    tags: Sequence[api.Tag]
    error: str | None
    """Why the document was refused."""
    revision: str
    boundary: Sequence[api.Tag] = ()
    ranked: Sequence[api.Tag] = ()


class _Connection(NamedTuple):
    channel: grpc.Channel
    stub: TaggerServiceStub


class Client:
    """Calls a taxorule server. It is thread-safe.

    Each call has `timeout` seconds, retries included, and raises grpc.RpcError when they are spent.
    `credentials` come from `grpc.ssl_channel_credentials`.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        timeout: float = 30,
        token: str | None = None,
        credentials: grpc.ChannelCredentials | None = None,
    ) -> None:
        self._address, self._timeout, self._credentials = address, timeout, credentials
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._connections, self._turns = [self._connect()], itertools.count()
        self._server: Any = None
        self._spreading, self._spread_until = threading.Lock(), 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections. A `with` block does this at its end."""
        for connection in self._connections:
            connection.channel.close()

    def rule_set(self, categories: bool = True) -> api.GetRuleSetResponse:
        """Describe the rules that the server has loaded, its limits and, unless `categories` is false, its taxonomy."""
        self._meet()
        return self._call("GetRuleSet", api.GetRuleSetRequest(omit_categories=not categories))

    def tag(
        self,
        text: Content,
        *,
        min_score: float = 0,
        most_specific: bool = False,
        reasons: bool = False,
        boundary: bool = False,
        names: bool = False,
        top: int = 0,
        within: str = "",
    ) -> Tagged:
        """Tag one document, with the options of `Tagger.tag`.

        `boundary` also lists the doubtful categories, and `names` fills in each tag's name and path. `top` ranks so
        many of the likeliest labels.
        """
        self._meet()
        options = _options(min_score, most_specific, reasons, boundary, names, top, within)
        response = self._call("Tag", api.TagRequest(document=_document("", text), options=options))
        return _tagged(response.result, response.revision)

    def tag_batch(
        self,
        documents: Iterable[Content | tuple[str, Content]],
        *,
        min_score: float = 0,
        most_specific: bool = False,
        reasons: bool = False,
        boundary: bool = False,
        names: bool = False,
        top: int = 0,
        within: str = "",
    ) -> list[Tagged]:
        """Tag any number of documents, or pairs of an id and a document, in parts that go out in parallel."""
        if isinstance(documents, str | Mapping):
            raise TypeError("expected several texts; use tag() for one")
        limits = self._meet()
        options = _options(min_score, most_specific, reasons, boundary, names, top, within)
        pairs = (each if isinstance(each, tuple) else (str(i), each) for i, each in enumerate(documents))
        chunks = list(_chunks(itertools.starmap(_document, pairs), limits))
        if len(chunks) == 1:
            return self._tag_chunk(chunks[0], options, limits)
        with ThreadPoolExecutor(2 * len(self._connections)) as pool:
            parts = pool.map(lambda chunk: self._tag_chunk(chunk, options, limits), chunks)
            return [tagged for part in parts for tagged in part]

    def _tag_chunk(self, chunk: list[api.Document], options: api.TagOptions, limits: api.Limits) -> list[Tagged]:
        if (size := chunk[0].ByteSize() + _FRAMING_BYTES) > limits.max_message_bytes:
            message = f"the document takes {size:,} bytes; the limit of a message is {limits.max_message_bytes:,}"
            return [Tagged(chunk[0].id, (), message, "")]
        try:
            response = self._call("TagBatch", api.TagBatchRequest(documents=chunk, options=options))
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.RESOURCE_EXHAUSTED or _is_busy(error) or len(chunk) == 1:
                raise
            halves = chunk[: len(chunk) // 2], chunk[len(chunk) // 2 :]  # the reply was too large
            return [tagged for half in halves for tagged in self._tag_chunk(half, options, limits)]
        revision = response.revision
        return [_tagged(result, revision) for result in response.results]

    def _connect(self) -> _Connection:
        if self._credentials:
            channel = grpc.secure_channel(self._address, self._credentials, _CHANNEL_OPTIONS)
        else:
            channel = grpc.insecure_channel(self._address, _CHANNEL_OPTIONS)
        return _Connection(channel, TaggerServiceStub(channel))

    def _meet(self) -> api.Limits:
        """Learn the server's limits and, now and then, see to it that each of its workers has a connection."""
        if self._server is None:
            self._server = self._call("GetRuleSet", _BRIEFLY, retry_for=_FIRST_CONTACT_SECONDS)
        server: api.GetRuleSetResponse = self._server
        if server.workers > 1 and time.monotonic() > self._spread_until and self._spreading.acquire(blocking=False):
            try:
                self._spread(server.workers)
                self._spread_until = time.monotonic() + _SPREAD_SECONDS
            finally:
                self._spreading.release()
        return server.limits

    def _spread(self, workers: int) -> None:
        """The system hands a new connection to any worker, so connect until all have answered."""
        by_worker: dict[int, _Connection] = {}
        tried: list[_Connection] = []
        for connection in itertools.chain(self._connections, (self._connect() for _ in range(12 * workers))):
            tried.append(connection)
            try:
                answer = connection.stub.GetRuleSet(_BRIEFLY, timeout=min(1, self._timeout), metadata=self._metadata)
            except grpc.RpcError:
                break
            by_worker.setdefault(answer.worker, connection)
            if len(by_worker) == workers:
                break
        known = self._connections
        if len(by_worker) >= len(known):
            self._connections = list(by_worker.values())
        for connection in {*known, *tried} - {*self._connections}:
            connection.channel.close()

    def _call(self, method: str, request: Any, retry_for: float = float("inf")) -> Any:
        """No call changes anything, so any that a server lost or was too busy for can be sent again."""
        started, pause = time.monotonic(), 0.005
        while True:
            connections = self._connections
            connection = connections[next(self._turns) % len(connections)]
            call = getattr(connection.stub, method)
            try:
                return call(request, timeout=started + self._timeout - time.monotonic(), metadata=self._metadata)
            except ValueError:
                if connection in self._connections:  # otherwise `_spread` has just closed it
                    raise
            except grpc.RpcError as error:
                is_lost = error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)
                is_late = time.monotonic() + 2 * pause > started + min(self._timeout, retry_for)
                if is_late or not (is_lost or _is_busy(error)):
                    raise
            time.sleep(random.uniform(0, pause))
            pause = min(2 * pause, 0.5)


def _options(*values: Any) -> api.TagOptions:
    names = "min_score", "most_specific", "reasons", "boundary", "names", "top", "within"
    return api.TagOptions(**dict(zip(names, values, strict=True)))


def _tagged(result: api.Result, revision: str) -> Tagged:
    return Tagged(result.id, result.tags, result.error or None, revision, result.boundary, result.ranked)


def _is_busy(error: grpc.RpcError) -> bool:
    """Whether the server, or grpcio in front of it, refused for its load and not for the request's size."""
    return error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED and (
        any(each.key == "grpc-retry-pushback-ms" for each in error.trailing_metadata() or ())
        or "Concurrent RPC limit" in (error.details() or "")
    )


def _document(identifier: str, content: Content) -> api.Document:
    if isinstance(content, str):
        return api.Document(id=identifier, text=_sendable(content))
    return api.Document(id=identifier, fields={name: _sendable(text) for name, text in content.items()})


def _sendable(text: str) -> str:
    """A lone surrogate separates words, as it does in a Tagger."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def _chunks(documents: Iterable[api.Document], limits: api.Limits) -> Iterator[list[api.Document]]:
    most, room = min(_CHUNK_DOCUMENTS, limits.max_batch_documents), min(_CHUNK_BYTES, limits.max_message_bytes)
    chunk: list[api.Document] = []
    used = 0
    for document in documents:
        size = document.ByteSize() + _FRAMING_BYTES
        if chunk and (len(chunk) == most or used + size > room):
            yield chunk
            chunk, used = [], 0
        chunk.append(document)
        used += size
    if chunk:
        yield chunk
