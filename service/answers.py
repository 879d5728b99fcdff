"""What one revision answers to a request, whatever carries it."""

from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any, NamedTuple

import grpc
import numpy as np
from google.protobuf.message import DecodeError

from taxorule.v1 import tagger_pb2 as api

from ..dsl import Reasons, Tagger
from ..dsl.engine.decide import Selection, Tags
from ..dsl.engine.pipeline import Trace
from ..dsl.reasons import Explainer
from ..dsl.text.word_table import pack
from .config import Limits
from .wire import Request, encode_results, tag_heads

_NO_DOCUMENT = Request(documents=[{}]).documents
_WARM_UP_WORDS = 2000
_TAGGING_THREADS = 2  # each has a word table of its own


class Refusal(Exception):
    """Ends a call with a status."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(message)
        self.code, self.message = code, message


class Answer(NamedTuple):
    reply: bytes
    tagged: int
    untagged: int
    errors: list[str]


def parse(message: Any, data: bytes) -> Any:
    try:
        return message.FromString(data)
    except DecodeError:
        raise Refusal(grpc.StatusCode.INVALID_ARGUMENT, "the request is not a valid message") from None


class Answers:
    """It is thread-safe."""

    def __init__(self, tagger: Tagger, limits: Limits) -> None:
        self.tagger, self._limits = tagger, limits
        self._turns = SimpleQueue[None]()  # a semaphore, without the cost of one written in Python
        for _ in range(_TAGGING_THREADS):
            self._turns.put(None)
        self._heads = tag_heads(tagger.categories)
        self._revision = api.TagResponse(revision=tagger.revision).SerializeToString()

    def warm_up(self) -> None:
        """Run every kernel, so that no caller waits for the compiler."""
        text = " ".join([*self.tagger.model.stems[:_WARM_UP_WORDS], "é 中 ½"]).encode()
        for reasons in (False, True):
            self._encode([b"id"], [text], {}, Selection(), reasons, lambda: True)

    def answer(self, data: bytes, is_batch: bool, is_wanted: Callable[[], bool]) -> Answer:
        """The encoded response. The work stops once `is_wanted` says no."""
        request = parse(Request, data)
        documents, options, limit = request.documents, request.options, self._limits.batch_documents
        if len(documents) > (limit if is_batch else 1):
            message = f"the request has {len(documents):,} documents; the limit is {limit if is_batch else 1:,}"
            raise Refusal(grpc.StatusCode.INVALID_ARGUMENT, message)
        if not 0 <= options.min_score <= 1:
            raise Refusal(grpc.StatusCode.INVALID_ARGUMENT, "min_score must be from 0 to 1")
        documents = list(documents if is_batch else documents or _NO_DOCUMENT)
        ids, texts = [each.id for each in documents], [each.text for each in documents]
        errors = self._refuse_bad(ids, texts)
        selection = Selection(options.min_score, options.most_specific)
        return self._encode(ids, texts, errors, selection, options.reasons, is_wanted)

    def _refuse_bad(self, ids: list[bytes], texts: list[bytes]) -> dict[int, str]:
        """Empty the texts that cannot be tagged, and say why by their place."""
        errors: dict[int, str] = {}
        limit = self._limits.document_bytes
        if max(map(len, texts), default=0) <= limit and all(map(bytes.isascii, texts)) and all(map(bytes.isascii, ids)):
            return errors
        for i, text in enumerate(texts):
            if not _is_utf8(ids[i]):
                errors[i], ids[i] = "the id is not UTF-8", ids[i].decode(errors="replace").encode()
            elif len(text) > limit:
                errors[i] = f"the text has {len(text):,} bytes; the limit is {limit:,}"
            elif not _is_utf8(text):
                errors[i] = "the text is not UTF-8"
            if i in errors:
                texts[i] = b""
        return errors

    def _encode(
        self,
        ids: list[bytes],
        texts: list[bytes],
        errors: dict[int, str],
        selection: Selection,
        reasons: bool,
        is_wanted: Callable[[], bool],
    ) -> Answer:
        parts: list[Any] = []
        first = untagged = 0
        room = self._limits.reply_bytes
        for part in pack(texts):
            self._turns.get()
            try:
                if not is_wanted():
                    raise Refusal(grpc.StatusCode.CANCELLED, "the call has ended")
                tags, trace = self.tagger.run(part, selection, reasons)
            finally:
                self._turns.put(None)
            part_ids = ids[first : first + len(part.bounds) - 1]
            lengths = np.fromiter(map(len, part_ids), np.int64, len(part_ids))
            encoded, bare = encode_results(b"".join(part_ids), lengths, *tags[:3], self._heads)
            if (errors or trace) and len(encoded) <= room:
                encoded = self._completed(
                    encoded.tobytes(), [errors.get(first + i) for i in range(len(lengths))], tags, trace
                )
            if (room := room - len(encoded)) < 0:
                message = f"the reply would be over {self._limits.reply_bytes:,} bytes; send fewer documents"
                raise Refusal(grpc.StatusCode.RESOURCE_EXHAUSTED, message)
            parts.append(encoded)
            first, untagged = first + len(lengths), untagged + bare
        parts.append(self._revision)
        return Answer(b"".join(parts), len(ids) - untagged, untagged - len(errors), list(errors.values()))

    def _completed(self, encoded: bytes, errors: Sequence[str | None], tags: Tags, trace: Trace | None) -> bytes:
        """Add errors and reasons to encoded results."""
        response = api.TagBatchResponse.FromString(encoded)
        explainer = trace and Explainer(self.tagger.model, tags, trace)
        for document, (result, error) in enumerate(zip(response.results, errors, strict=True)):
            if error:
                result.error = error
            elif explainer:
                for tag, reasons in zip(result.tags, explainer.reasons(document), strict=True):
                    tag.reasons.CopyFrom(_reasons_message(reasons))
        return response.SerializeToString()


def _reasons_message(reasons: Reasons) -> api.Reasons:
    return api.Reasons(
        rules=[rule._asdict() for rule in reasons.rules],
        cues=[cue._asdict() for cue in reasons.cues],
        log_odds=reasons.log_odds._asdict() if reasons.log_odds else None,
        lifted_by=reasons.lifted_by,
    )


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
