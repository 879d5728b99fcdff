"""TaggerService's methods: admission, deadlines, status codes and counting.

Every method is registered as taking a stream of requests. On the wire that is the same, and it lets a
call be refused before its message is read.
"""

from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import Any

import grpc
from grpc import StatusCode

from taxorule.v1 import tagger_pb2 as api

from .answers import Answer, Answers, Refusal, parse
from .config import Config
from .logs import log_failure
from .metrics import GET_RULE_SET, METHOD_NAMES, TAG, TAG_BATCH, TAG_STREAM, Counters
from .security import Secrets

SERVICE = api.DESCRIPTOR.services_by_name["TaggerService"].full_name
BUSY = ("grpc-retry-pushback-ms", "20")  # trailing metadata that marks a refusal as worth a retry


class Servicer:
    """A reload replaces `answers`; each reply reads it once."""

    def __init__(self, config: Config, worker: int, counters: Counters, secrets: Secrets, answers: Answers) -> None:
        self._config, self._worker, self._counters = config, worker, counters
        self.secrets, self.answers, self.reload_error = secrets, answers, ""
        self._calls, self._streams = _places(config.limits.calls), _places(config.limits.streams)

    def handlers(self) -> dict[str, Any]:
        def unary(method: int) -> Any:
            return grpc.stream_unary_rpc_method_handler(lambda *call: self._unary(method, *call))

        handlers = {METHOD_NAMES[method]: unary(method) for method in (TAG, TAG_BATCH, GET_RULE_SET)}
        return handlers | {METHOD_NAMES[TAG_STREAM]: grpc.stream_stream_rpc_method_handler(self._stream)}

    def _unary(self, method: int, requests: Iterator[bytes], context: grpc.ServicerContext) -> bytes:
        self._admit(method, self._calls, context)
        try:
            reply = self._reply(method, next(requests), context)
        except Exception as error:
            self._fail(method, error, context)
            return b""
        finally:
            self._calls.put(None)
        self._counters.call(method, StatusCode.OK)
        return reply

    def _stream(self, requests: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[bytes]:
        """grpcio asks for the next reply only when the last is sent, so a slow reader holds up just its own stream."""
        self._admit(TAG_STREAM, self._streams, context)
        try:
            admitted_by = None
            for request in requests:
                if admitted_by is not self.secrets and not (admitted_by := self.secrets).admit(
                    context.invocation_metadata()
                ):
                    raise Refusal(StatusCode.UNAUTHENTICATED, "the token was revoked")
                yield self._reply(TAG_STREAM, request, context)
        except (Exception, GeneratorExit) as error:
            self._fail(TAG_STREAM, error, context)
        else:
            self._counters.call(TAG_STREAM, StatusCode.OK if context.is_active() else _why_ended(context))
        finally:
            self._streams.put(None)

    def _admit(self, method: int, places: SimpleQueue[None], context: grpc.ServicerContext) -> None:
        if not self.secrets.admit(context.invocation_metadata()):
            self._counters.call(method, StatusCode.UNAUTHENTICATED)
            refuse_stranger(context)
        try:
            places.get_nowait()
        except Empty:
            limits = self._config.limits
            limit = f"{limits.streams} streams" if method == TAG_STREAM else f"{limits.calls} calls"
            self._counters.call(method, StatusCode.RESOURCE_EXHAUSTED)
            context.set_trailing_metadata((BUSY,))
            context.abort(StatusCode.RESOURCE_EXHAUSTED, f"this worker is at its limit of {limit}")

    def _reply(self, method: int, request: bytes, context: grpc.ServicerContext) -> bytes:
        started = perf_counter()
        if method == GET_RULE_SET:
            answer = Answer(self._describe(parse(api.GetRuleSetRequest, request)).SerializeToString(), 0, 0, 0, [])
        else:
            answer = self.answers.answer(request, method == TAG_BATCH, _is_wanted(context))
        self._counters.reply(
            method, perf_counter() - started, answer.tagged, answer.untagged, answer.doubtful, len(answer.errors)
        )
        if method == TAG and answer.errors:
            raise Refusal(StatusCode.INVALID_ARGUMENT, answer.errors[0])
        return answer.reply

    def _fail(self, method: int, error: BaseException, context: grpc.ServicerContext) -> None:
        if isinstance(error, grpc.RpcError | GeneratorExit) or not _is_wanted(context)():
            code, message = _why_ended(context), "the call has ended"
        elif isinstance(error, Refusal):
            code, message = error.code, error.message
        elif isinstance(error, StopIteration):
            code, message = StatusCode.INVALID_ARGUMENT, "the call has no request"
        else:
            log_failure("call failed", error)
            code, message = StatusCode.INTERNAL, "the server failed; its log says where"
        self._counters.call(method, code)
        context.set_code(code)
        context.set_details(message)

    def _describe(self, request: api.GetRuleSetRequest) -> api.GetRuleSetResponse:
        model, limits = self.answers.tagger.model, self._config.limits
        response = api.GetRuleSetResponse(
            revision=model.revision,
            language=model.settings.language,
            decision=model.settings.decision,
            category_count=len(model.categories),
            rule_count=len(model.rules.line),
            cue_count=len(model.cues.line),
            reload_error=self.reload_error,
            limits=api.Limits(
                max_message_bytes=limits.message_bytes,
                max_document_bytes=limits.document_bytes,
                max_batch_documents=limits.batch_documents,
            ),
            workers=self._config.workers,
            worker=self._worker,
        )
        if not request.omit_categories:
            for category, name, parents in zip(model.categories, model.names, model.taxonomy.parents, strict=True):
                response.categories.add(id=category, name=name, parents=[model.categories[each] for each in parents])
        return response


def refuse_stranger(context: grpc.ServicerContext) -> None:
    context.abort(StatusCode.UNAUTHENTICATED, "send a valid token as `authorization: Bearer TOKEN`")


def _places(count: int) -> SimpleQueue[None]:
    places = SimpleQueue[None]()
    for _ in range(count):
        places.put(None)
    return places


def _is_wanted(context: grpc.ServicerContext) -> Callable[[], bool]:
    return lambda: context.is_active() and context.time_remaining() > 0


def _why_ended(context: grpc.ServicerContext) -> StatusCode:
    """A client cancels at its deadline, which the server's clock puts a moment later."""
    return StatusCode.DEADLINE_EXCEEDED if context.time_remaining() < 0.02 else StatusCode.CANCELLED
