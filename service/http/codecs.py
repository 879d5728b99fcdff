"""From the body of an HTTP request to the bytes that the service reads."""

import threading
import zlib
from contextlib import nullcontext, suppress
from functools import lru_cache
from typing import Any

import orjson
from google.protobuf import json_format

from taxorule.v1 import tagger_pb2 as api

from ..config import Limits
from ..core.calls import Code, Method, Refusal

JSON, PROTO = "application/json", "application/proto"
ENCODINGS = ("identity", "gzip")

_LONGEST_FAULT = 300
# Parsed JSON can take thirty times its size, so long bodies take turns. They could not use two cores anyway.
_SHORT_BODY, _PARSING = 1 << 16, threading.Lock()


def too_long(limit: int) -> Refusal:
    return Refusal(Code.RESOURCE_EXHAUSTED, f"the request is over the limit of {limit:,} bytes")


def decoded(body: bytes, method: Method, content_type: str, encoding: str, limits: Limits) -> bytes:
    """Raises Refusal."""
    if encoding == "gzip" and body:
        body = _unzipped(body, limits.message_bytes)
    if content_type == PROTO:
        return body
    with _PARSING if len(body) > _SHORT_BODY else nullcontext():
        return b"".join(from_json(body, method, limits.batch_documents))


def from_json(body: bytes, method: Method, most: int) -> tuple[bytes, bytes]:
    """The encoded request in two parts: all but its options, and those. Raises Refusal."""
    try:
        if not isinstance(fields := orjson.loads(body), dict):
            raise ValueError("it is not an object")
        if method is Method.GetRuleSet:
            return _parsed(fields, api.GetRuleSetRequest), b""
        is_batch = method is Method.TagBatch
        name, request = ("documents", api.TagBatchRequest) if is_batch else ("document", api.TagRequest)
        _refuse_stand_ins(fields, (name,), "options")
        options = _options(orjson.dumps(fields["options"])) if "options" in fields else b""
        return _documents(request, name, fields.get(name), most), options
    except (ValueError, TypeError, json_format.ParseError) as error:
        reason = " ".join(str(error)[:_LONGEST_FAULT].split())
    raise Refusal(Code.INVALID_ARGUMENT, f"this is not a {method.name}Request in JSON: {reason}")


def _documents(request: Any, name: str, given: Any, most: int) -> bytes:
    """A field that the schema lacks is passed over, as a newer client may send it; unless it stands in for the text."""
    documents = given if name == "documents" else [given]
    if isinstance(documents, list):
        if len(documents) > most:
            raise Refusal(Code.INVALID_ARGUMENT, f"the request has {len(documents):,} documents; the limit is {most:,}")
        with suppress(ValueError, TypeError, AttributeError):  # protobuf's own reader of JSON is ten times as slow
            return request(**{name: given}).SerializeToString()
        for document in documents:
            if not isinstance(document, dict | None):
                raise ValueError('a document is an object, such as {"text": "..."}')
            _refuse_stand_ins(document or {}, ("text", "fields"), "id")
    return _parsed({name: given}, request)


def _options(text: bytes) -> bytes:
    return (_remembered_options if len(text) < _SHORT_BODY else _remembered_options.__wrapped__)(text)


@lru_cache(64)
def _remembered_options(text: bytes) -> bytes:
    return _parsed({"options": orjson.loads(text)}, api.TagRequest)


def _parsed(fields: dict[str, Any], request: Any) -> bytes:
    return json_format.ParseDict(fields, request(), ignore_unknown_fields=True).SerializeToString()


def _refuse_stand_ins(fields: dict[str, object], needed: tuple[str, ...], beside: str) -> None:
    if fields.keys().isdisjoint(needed) and (unknown := fields.keys() - {beside}):
        raise ValueError(f'it has no field named "{min(unknown)}" here, and needs "{needed[0]}"')


def _unzipped(body: bytes, limit: int) -> bytes:
    unzipping = zlib.decompressobj(zlib.MAX_WBITS | 16)
    try:
        if len(data := unzipping.decompress(body, limit + 1)) > limit:
            raise too_long(limit)
    except zlib.error:
        data = b""
    if not unzipping.eof or unzipping.unused_data:
        raise Refusal(Code.INVALID_ARGUMENT, "the request is not in gzip, as its header says")
    return data
