"""Requests and replies at the level of bytes, where building Python objects would cost more than tagging."""

from typing import Any, NamedTuple

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from taxorule.v1 import tagger_pb2

from ..dsl.arrays import Array, starts_of
from ..dsl.intrinsics import unsigned
from ..dsl.jit import Held, inline, kernel

# The first byte of a field: its number << 3 | its wire type.
_RESULT = _ID = 1 << 3 | 2


def _lenient_request() -> Any:
    """TagBatchRequest with bytes for strings, so that one text that is not UTF-8 does not fail its batch.

    The requests for one document differ only in that theirs is not repeated, which the wire does not show.
    """
    file = descriptor_pb2.FileDescriptorProto.FromString(tagger_pb2.DESCRIPTOR.serialized_pb)
    for field in next(message for message in file.message_type if message.name == "Document").field:
        field.type = field.TYPE_BYTES
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("taxorule.v1.TagBatchRequest"))


Request = _lenient_request()


class TagHeads(NamedTuple):
    """For each category, all of its encoded Tag but the eight bytes of the score."""

    starts: Array
    data: Array


@kernel
def hold_heads(heads: TagHeads) -> Held[TagHeads]:
    return Held(heads)


def tag_heads(categories: list[str]) -> Held[TagHeads]:
    heads = [tagger_pb2.Result(tags=[{"category": each, "score": 1}]).SerializeToString()[:-8] for each in categories]
    starts = starts_of(np.fromiter(map(len, heads), np.int64, len(heads)))
    return hold_heads(TagHeads(starts, np.frombuffer(b"".join(heads), np.uint8)))


@kernel
def encode_results(
    ids: bytes, id_lengths: Array, starts: Array, categories: Array, scores: Array, held: Held[TagHeads]
) -> tuple[Array, int]:
    """Field 1 of a response, a Result for each document; and how many of them have no tag."""
    heads, score_bytes = held.value, scores.view(np.uint8)
    sizes, total, untagged = np.empty(len(id_lengths), np.int64), 0, 0
    for d in range(len(sizes)):
        sizes[d] = 1 + _varint_size(id_lengths[d]) + id_lengths[d] if id_lengths[d] else 0
        for category in categories[starts[d] : starts[d + 1]]:
            sizes[d] += heads.starts[category + 1] - heads.starts[category] + 8
        total += 1 + _varint_size(sizes[d]) + sizes[d]
        untagged += starts[d] == starts[d + 1]
    out, at, id_start = np.empty(total, np.uint8), 0, 0
    for d in range(len(sizes)):
        at = _open_field(out, at, _RESULT, sizes[d])
        if id_lengths[d]:
            at = _copy(out, _open_field(out, at, _ID, id_lengths[d]), ids, id_start, id_start + id_lengths[d])
            id_start += id_lengths[d]
        for tag in range(starts[d], starts[d + 1]):
            head = int(categories[tag])
            at = _copy(out, at, heads.data, heads.starts[head], heads.starts[head + 1])
            at = _copy(out, at, score_bytes, 8 * tag, 8 * tag + 8)
    return out, untagged


@inline
def _varint_size(value: int) -> int:
    size = 1
    while value >> 7 * size:
        size += 1
    return size


@inline
def _open_field(out: Array, at: int, field: int, length: int) -> int:
    out[at] = field
    while length >> 7:
        at += 1
        out[at] = length & 0x7F | 0x80
        length >>= 7
    out[at + 1] = length
    return at + 2


@inline
def _copy(out: Array, at: int, source: Any, start: int, end: int) -> int:
    for i in range(end - start):
        out[unsigned(at + i)] = source[unsigned(start + i)]
    return at + end - start
