"""From the body of an HTTP request to the bytes that the service reads, and from its reply to a body."""

import zlib

import orjson
from google.protobuf import json_format

from taxorule.v1 import tagger_pb2 as api

from ..config import Limits
from ..core.calls import Code, Method, Refusal

JSON, PROTO = "application/json", "application/proto"
ENCODINGS = ("identity", "gzip")

_LONGEST_FAULT = 300


def too_long(limit: int) -> Refusal:
    return Refusal(Code.RESOURCE_EXHAUSTED, f"the request is over the limit of {limit:,} bytes")


def decoded(body: bytes, method: Method, content_type: str, encoding: str, limits: Limits) -> bytes:
    """A field that the schema lacks is refused in JSON, since it is most likely a slip. Raises Refusal."""
    if encoding == "gzip" and body:
        body = _unzipped(body, limits.message_bytes)
    if content_type == PROTO:
        return body
    try:
        if not isinstance(fields := orjson.loads(body), dict):
            raise ValueError("it is not an object")
        if isinstance(documents := fields.get("documents"), list) and len(documents) > limits.batch_documents:
            message = f"the request has {len(documents):,} documents; the limit is {limits.batch_documents:,}"
            raise Refusal(Code.INVALID_ARGUMENT, message)
        listed = [fields.get("document"), *(documents if isinstance(documents, list) else ())]
        if any(isinstance(each, str) for each in listed):
            raise ValueError('a document is an object, such as {"text": "..."}')
        return json_format.ParseDict(fields, getattr(api, f"{method.name}Request")()).SerializeToString()
    except (ValueError, TypeError, json_format.ParseError) as error:
        reason = " ".join(str(error)[:_LONGEST_FAULT].split())
        raise Refusal(Code.INVALID_ARGUMENT, f"this is not a {method.name}Request in JSON: {reason}") from None


def encoded(reply: bytes, method: Method, content_type: str) -> bytes:
    if content_type == PROTO:
        return reply
    return orjson.dumps(json_format.MessageToDict(getattr(api, f"{method.name}Response").FromString(reply)))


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
