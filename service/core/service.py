"""One worker's service: it admits calls, answers them and counts them. A transport only carries the bytes."""

from collections.abc import Callable, Iterable
from queue import Empty
from time import perf_counter
from typing import Any

from taxorule.v1 import tagger_pb2 as api

from ..config import Config
from ..logs import log_failure
from .answers import Answer, Answers, parse
from .calls import Busy, Code, Method, Refusal, free_places
from .metrics import Counters
from .security import Secrets

STRANGER = "send a valid token as `authorization: Bearer TOKEN`"


class Service:
    """A transport calls `admit`, then `reply` for each request, and at last `finish`. A reload replaces `answers`."""

    def __init__(self, config: Config, worker: int, counters: Counters, secrets: Secrets, answers: Answers) -> None:
        self._config, self._worker, self._counters = config, worker, counters
        self.secrets, self.answers, self.reload_error = secrets, answers, ""
        self._calls, self._streams = free_places(config.limits.calls), free_places(config.limits.streams)

    def admit(self, method: Method, headers: Iterable[tuple[str, Any]]) -> None:
        """Take a place for a call. Raises Refusal, after which the call needs no `finish`."""
        if not self.secrets.admit(headers):
            self._counters.call(method, Code.UNAUTHENTICATED)
            raise Refusal(Code.UNAUTHENTICATED, STRANGER)
        try:
            (self._streams if method is Method.TagStream else self._calls).get_nowait()
        except Empty:
            limits = self._config.limits
            limit = f"{limits.streams} streams" if method is Method.TagStream else f"{limits.calls} calls"
            self._counters.call(method, Code.RESOURCE_EXHAUSTED)
            raise Busy(Code.RESOURCE_EXHAUSTED, f"this worker is at its limit of {limit}") from None

    def reply(self, method: Method, request: bytes, is_wanted: Callable[[], bool]) -> bytes:
        """The encoded response to an encoded request. Raises Refusal. The work stops once `is_wanted` says no."""
        started = perf_counter()
        if method is Method.GetRuleSet:
            description = self._describe(parse(api.GetRuleSetRequest, request))
            answer = Answer(description.SerializeToString(), 0, 0, 0, [], [], [])
        else:
            answer = self.answers.answer(request, method, is_wanted)
        self._count(method, 1, started, answer)
        if method is Method.Tag and answer.errors:
            raise Refusal(Code.INVALID_ARGUMENT, answer.errors[0])
        return answer.reply

    def reply_at_once(self, documents: list[bytes], options: bytes) -> bytes | None:
        """A batch's response to the encoded parts of several `Tag` requests; or None if they need `reply`."""
        started, answer = perf_counter(), self.answers.answer_at_once(documents, options)
        if answer:
            self._count(Method.Tag, len(documents), started, answer)
        return answer and answer.reply

    def _count(self, method: Method, calls: int, started: float, answer: Answer) -> None:
        self._counters.reply(method, calls, perf_counter() - started, *answer[1:4], len(answer.errors))
        self._counters.drift.add(answer.censuses, answer.categories, len(answer.errors))

    def finish(self, method: Method, code: Code) -> None:
        """Count an admitted call, and free its place."""
        self._counters.call(method, code)
        (self._streams if method is Method.TagStream else self._calls).put(None)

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


def refusal_for(error: BaseException) -> Refusal:
    """What a caller is told of an exception. One that was not meant is logged, and the caller learns nothing of it."""
    if isinstance(error, Refusal):
        return error
    log_failure("call failed", error)
    return Refusal(Code.INTERNAL, "the server failed; its log says where")
