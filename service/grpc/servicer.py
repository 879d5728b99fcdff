"""Carries gRPC calls to the service.

Every method is registered as taking a stream of requests. On the wire that is the same, and it lets a
call be refused before its message is read.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import grpc

from ..core.calls import Busy, Code, Method, Refusal
from ..core.service import Service, refusal_for

_SENT_AT_ONCE = 65_535  # bytes, which HTTP/2 lets a server send before the caller has read any
_TRANSIT_SECONDS = 0.1  # on a busy machine
_BUSY = ("grpc-retry-pushback-ms", "20")  # trailing metadata that marks a refusal as worth a retry


def handlers(service: Service) -> dict[str, Any]:
    """grpcio's handler for each method, by name."""
    unary = {each.name: grpc.stream_unary_rpc_method_handler(partial(_unary, service, each)) for each in Method}
    return unary | {Method.TagStream.name: grpc.stream_stream_rpc_method_handler(partial(_stream, service))}


def _unary(service: Service, method: Method, requests: Iterator[bytes], context: grpc.ServicerContext) -> bytes:
    _admit(service, method, context)
    code, is_sending = Code.OK, False
    try:
        if (request := next(requests, None)) is None:
            is_late = _why_ended(context) is Code.DEADLINE_EXCEEDED
            raise Refusal(Code.DEADLINE_EXCEEDED if is_late else Code.INVALID_ARGUMENT, "the call has no request")
        reply = service.reply(method, request, _is_wanted(context))
        # A long reply stays in memory until the caller has read it, and so keeps its place until then.
        is_sending = len(reply) > _SENT_AT_ONCE and context.add_callback(partial(service.finish, method, code))
        return reply
    except Exception as error:
        code = _fail(error, context)
        return b""
    finally:
        if not is_sending:
            service.finish(method, code)


def _stream(service: Service, requests: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[bytes]:
    """grpcio asks for the next reply only when the last is sent, so a slow reader holds up just its own stream."""
    _admit(service, Method.TagStream, context)
    code, admitted_by, keys = Code.OK, None, service.secrets.keys
    try:
        for request in requests:
            if admitted_by is not service.secrets:
                admitted_by = service.secrets
                if not admitted_by.admit(context.invocation_metadata()):
                    raise Refusal(Code.UNAUTHENTICATED, "the token was revoked")
                if not admitted_by.keep(keys):
                    raise Refusal(Code.UNAUTHENTICATED, "the clients' authority was replaced; connect again")
            yield service.reply(Method.TagStream, request, _is_wanted(context))
        code = Code.OK if context.is_active() else _why_ended(context)
    except (Exception, GeneratorExit) as error:
        code = _fail(error, context)
    finally:
        service.finish(Method.TagStream, code)


def _admit(service: Service, method: Method, context: grpc.ServicerContext) -> None:
    try:
        service.admit(method, context.invocation_metadata())
    except Refusal as refusal:
        context.set_trailing_metadata((_BUSY,) if isinstance(refusal, Busy) else ())
        context.abort(grpc.StatusCode[refusal.code.name], refusal.message)


def _fail(error: BaseException, context: grpc.ServicerContext) -> Code:
    has_ended = isinstance(error, grpc.RpcError | GeneratorExit) or not _is_wanted(context)()
    refusal = Refusal(_why_ended(context), "the call has ended") if has_ended else refusal_for(error)
    context.set_trailing_metadata((_BUSY,) if isinstance(refusal, Busy) else ())
    context.set_code(grpc.StatusCode[refusal.code.name])
    context.set_details(refusal.message)
    return refusal.code


def _is_wanted(context: grpc.ServicerContext) -> Callable[[], bool]:
    return lambda: context.is_active() and context.time_remaining() > 0


def _why_ended(context: grpc.ServicerContext) -> Code:
    """A client cancels at its deadline, which the server puts later by the time that the call took to reach it."""
    return Code.DEADLINE_EXCEEDED if context.time_remaining() < _TRANSIT_SECONDS else Code.CANCELLED
