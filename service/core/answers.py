"""What one revision answers to a request, whatever carries it."""

from collections.abc import Callable
from dataclasses import replace
from queue import SimpleQueue
from typing import Any, NamedTuple

import numpy as np
from google.protobuf.message import DecodeError

from taxorule.v1 import tagger_pb2 as api

from ...dsl import Tagger
from ...dsl.engine.census import Census
from ...dsl.engine.decide import Selection
from ...dsl.engine.decisions import MOST_RANKED
from ...dsl.errors import InputError
from ...dsl.native.arrays import Array
from ...dsl.native.jit import stop_interpreting
from ...dsl.tagging.explaining import TooManySpans
from ...dsl.tagging.reading import Postponed, Question
from ...dsl.tagging.results import Results
from ...dsl.tagging.tagger import NO_REGIONS
from ...dsl.text.fields import TEXT_FIELD, Content
from ...dsl.text.texts import Texts, encode, padded, slices
from ..config import Limits
from .calls import Code, Method, Refusal, free_places
from .details import Details
from .lane import Lane, postpone
from .messages import Column
from .wire import MALFORMED, encode_results, find_documents, tag_heads

_EMPTY_DOCUMENT = api.TagRequest(document={}).SerializeToString()
_ALL_TAGS, _ONE = Selection(census=True), (slice(0, 1),)
_UNMARKED = np.zeros(0, np.uint8)
_NOT_A_MESSAGE = "the request is not a valid message"
_WARM_UP_WORDS = 2000
_TAGGING_THREADS = 2  # each has a word table of its own


class Answer(NamedTuple):
    reply: bytes
    tagged: int
    untagged: int
    doubtful: int
    errors: list[str]
    censuses: list[Census]
    categories: list[str]
    """The ids of the numbers in those."""


def parse(message: Any, data: bytes) -> Any:
    try:
        return message.FromString(data)
    except DecodeError:
        raise Refusal(Code.INVALID_ARGUMENT, _NOT_A_MESSAGE) from None


class Answers:
    """Tags encoded requests with one revision of the rules, within the limits. It is thread-safe."""

    def __init__(self, tagger: Tagger, limits: Limits) -> None:
        self.tagger, self._limits = tagger, limits
        self._turns, self._own_turn = free_places(_TAGGING_THREADS), free_places(1)
        self._of_shared_passes = replace(limits, batch_documents=limits.calls)
        self._lane = Lane(limits.calls)
        self._heads = tag_heads(tagger.categories, tagger.has_regions)
        self._details = Details(tagger.model)
        self._revision = api.TagResponse(revision=tagger.revision).SerializeToString()

    def warm_up(self) -> None:
        """Run every kernel, so that no caller waits for the compiler."""
        stop_interpreting()
        text = " ".join([*self.tagger.model.stems[:_WARM_UP_WORDS], "é 中 ½"])
        data = api.TagRequest(document={"text": text}, options={"reasons": True, "top": 1}).SerializeToString()
        unlimited = replace(self._limits, document_bytes=len(data), reply_bytes=1 << 40)
        self._answer(data, Method.Tag, lambda: True, unlimited)
        if reader := self.tagger.reader:  # which that text need not have reached
            texts, selection = next(encode([text])), Selection(top=1, census=True)
            likeness = reader.answer(Question(np.zeros(1, np.int64), [text], None))
            self.tagger.run(texts, selection, True, lambda _: likeness)

    def answer(self, request: bytes, method: Method, is_wanted: Callable[[], bool]) -> Answer:
        """The encoded response. The work stops once `is_wanted` says no."""
        return self._answer(request, method, is_wanted, self._limits)

    def answer_at_once(self, documents: list[bytes], options: bytes) -> Answer | None:
        """Without waiting for a turn; or None where that might take long, or any of the documents is refused."""
        if self.tagger.reader or not all(documents) or (options and parse(api.TagRequest, options).options.reasons):
            return None
        try:
            request, limits = b"".join([*documents, options]), self._of_shared_passes
            answer = self._answer(request, Method.TagBatch, lambda: True, limits, self._own_turn)
        except Refusal:
            return None
        return None if answer.errors else answer

    def _answer(
        self,
        request: bytes,
        method: Method,
        is_wanted: Callable[[], bool],
        limits: Limits,
        turns: SimpleQueue[None] | None = None,
    ) -> Answer:
        turns = turns or self._turns
        is_batch = method is Method.TagBatch
        most = limits.batch_documents if is_batch else 1
        data = np.frombuffer(padded(request), np.uint8)
        count, ids, texts, is_ascii, with_fields, options = find_documents(data, len(request), most)
        if count == MALFORMED:
            raise Refusal(Code.INVALID_ARGUMENT, _NOT_A_MESSAGE)
        if count > 1 and not is_batch:  # the parts of one document, which protobuf merges
            return self._answer(parse(api.TagRequest, request).SerializeToString(), method, is_wanted, limits)
        if count > most:
            raise Refusal(Code.INVALID_ARGUMENT, f"the request has {count:,} documents; the limit is {most:,}")
        if count == 0 and not is_batch:
            return self._answer(request + _EMPTY_DOCUMENT, method, is_wanted, limits)
        wanted = _read_options(options.tobytes(), self.tagger) if len(options) else (_ALL_TAGS, False, False)
        selection, reasons, names = wanted
        if selection.boundary and not self.tagger.has_regions:
            raise Refusal(Code.FAILED_PRECONDITION, f"{NO_REGIONS.message}; {NO_REGIONS.fix}")
        is_suspect = len(request) > limits.document_bytes or 0 in is_ascii.tobytes()
        errors = _refuse_bad(request, ids, texts, is_ascii, limits.document_bytes) if is_suspect else {}
        parts: list[Any] = []
        untagged, doubtful, room, censuses = 0, 0, limits.reply_bytes, []
        if with_fields.tobytes().strip(b"\0"):
            all_texts = encode(_contents(request, texts, with_fields, errors, limits.document_bytes))
        else:
            cuts = slices(texts[:, 1] - texts[:, 0]) if count != 1 else _ONE
            all_texts = (Texts(data, texts[cut]) for cut in cuts)
        part = slice(0, 0)
        for some in all_texts:
            turns.get()  # the arrays of one slice can be far larger than its part of the reply
            try:
                _, tags, marks, trace, ranked, census = found = self._run(some, selection, reasons, method, is_wanted)
                censuses.append(census)
                part = slice(part.stop, part.stop + len(tags.starts) - 1)
                regions = marks.regions if marks else _UNMARKED
                encoded, bare = encode_results(data, ids[part], *tags[:3], regions, self._heads)
                if (errors or trace or ranked or selection.boundary or names) and len(encoded) <= room:
                    named = Column(data, ids[part, 0].copy(), ids[part, 1].copy())
                    encoded = self._details.encode(found, named, list(map(errors.get, range(count)[part])), room, names)
                doubtful += int(np.count_nonzero(marks.is_doubtful)) if marks else 0
                del found, tags, marks, trace, ranked
            except TooManySpans:
                encoded, bare, room = b"", 0, -1
            finally:
                turns.put(None)
            if (room := room - len(encoded)) < 0:
                message = f"the reply would be over {limits.reply_bytes:,} bytes; send fewer documents"
                raise Refusal(Code.RESOURCE_EXHAUSTED, message)
            parts.append(encoded)
            untagged += bare
        parts.append(self._revision)
        counts = count - untagged, untagged - len(errors), doubtful
        return Answer(b"".join(parts), *counts, list(errors.values()), censuses, self.tagger.categories)

    def _run(
        self, texts: Texts, selection: Selection, reasons: bool, method: Method, is_wanted: Callable[[], bool]
    ) -> Results:
        """The caller has a turn, which another call gets while the model reads."""
        if not is_wanted():
            raise Refusal(Code.CANCELLED, "the call has ended")
        try:
            return self.tagger.run(texts, selection, reasons, postpone)
        except Postponed as doubtful:
            question = doubtful.question
        assert self.tagger.reader, "it has asked"
        self._turns.put(None)
        try:
            likeness = self._lane.answer(self.tagger.reader, question, is_wanted, method is Method.TagStream)
        finally:
            self._turns.get()
        return self.tagger.run(texts, selection, reasons, lambda _: likeness)


def _read_options(data: bytes, tagger: Tagger) -> tuple[Selection, bool, bool]:
    """The tags that are wanted, and whether with their reasons and with their names."""
    options = parse(api.TagOptions, data)
    if not 0 <= options.min_score <= 1:
        raise Refusal(Code.INVALID_ARGUMENT, "min_score must be from 0 to 1")
    if options.top > MOST_RANKED:
        raise Refusal(Code.INVALID_ARGUMENT, f"top is {options.top:,}; the limit is {MOST_RANKED:,}")
    try:
        within = tagger.branch(options.within or None)
    except InputError:
        raise Refusal(Code.INVALID_ARGUMENT, "within is not the id of a category") from None
    lists = {"boundary": options.boundary, "top": options.top}
    selection = Selection(options.min_score, options.most_specific, **lists, within=within, census=True)
    return selection, options.reasons, options.names


def _refuse_bad(request: bytes, ids: Array, texts: Array, is_ascii: Array, limit: int) -> dict[int, str]:
    """Empty the spans of the documents that cannot be tagged, and say why by their place."""
    errors: dict[int, str] = {}
    for i in np.flatnonzero(~is_ascii | (texts[:, 1] - texts[:, 0] > limit)).tolist():
        (id_start, id_end), (start, end) = ids[i].tolist(), texts[i].tolist()
        if not _is_utf8(request[id_start:id_end]):
            errors[i], ids[i] = "the id is not UTF-8", 0
        elif end - start > limit:
            errors[i] = f"the text has {end - start:,} bytes; the limit is {limit:,}"
        elif not _is_utf8(request[start:end]):
            errors[i] = "the text is not UTF-8"
    texts[list(errors)] = 0
    return errors


def _contents(request: bytes, texts: Array, with_fields: Array, errors: dict[int, str], limit: int) -> list[Content]:
    """The documents of a request in which some have named fields. Adds to `errors`."""
    contents: list[Content] = []
    for i, ((start, end), (first, last)) in enumerate(zip(texts.tolist(), with_fields.tolist(), strict=True)):
        content = request[start:end].decode()
        if last and i not in errors:
            try:
                fields = dict(api.Document.FromString(request[first:last]).fields)
            except DecodeError:
                errors[i], fields = "a field is not UTF-8", {}
            if (size := end - start + sum(len(f"{name}{text}".encode()) for name, text in fields.items())) > limit:
                errors[i] = f"the text and fields have {size:,} bytes; the limit is {limit:,}"
            content = fields | {TEXT_FIELD: " ".join(filter(None, (fields.get(TEXT_FIELD), content)))}
        contents.append("" if i in errors else content)
    return contents


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
