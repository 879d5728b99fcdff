"""Requests and replies at the level of bytes, where building Python objects would cost more than tagging."""

from typing import NamedTuple

import numpy as np

from taxorule.v1 import tagger_pb2

from ...dsl.native.arrays import Array, starts_of
from ...dsl.native.intrinsics import unsigned
from ...dsl.native.jit import Held, hold, inline, kernel

# The first byte of a field: its number << 3 | its wire type.
_DOCUMENT = _RESULT = _ID = 1 << 3 | 2
_OPTIONS = _TEXT = 2 << 3 | 2
_FIELD = 3 << 3 | 2
_START_GROUP, _END_GROUP = 3, 4  # wire types

MALFORMED = -1


@kernel
def find_documents(data: Array, end: int, most: int) -> tuple[int, Array, Array, Array, Array, Array]:
    """Find the fields of a request in `data[:end]`. Tag's, TagBatch's and TagStream's are alike on the wire.

    Returns the number of documents, or MALFORMED; for at most `most` of them the spans of the ids and the
    texts, whether both are ASCII, and the span of the whole message if it has named fields; and the encoded options.
    Unlike protobuf's own parser, this copies no
    text, and does not fail a whole batch for one that is not UTF-8.
    """
    most = min(most, end // 2)
    ids, texts, is_ascii = np.empty((most, 2), np.int64), np.empty((most, 2), np.int64), np.empty(most, np.bool_)
    with_fields = np.zeros((most, 2), np.int64)
    options, count, used, at = np.empty(end, np.uint8), 0, 0, 0
    while 0 <= at < end:
        field, start, at = _next_field(data, at, end)
        if at >= 0 and field == _OPTIONS:
            used = copy_bytes(options, used, data, start, at)
        elif at >= 0 and field == _DOCUMENT:
            if count < most:
                ids[count, 0] = ids[count, 1] = texts[count, 0] = texts[count, 1] = whole = start
                while 0 <= start < at:
                    field, first, start = _next_field(data, start, at)
                    if field == _ID:
                        ids[count, 0], ids[count, 1] = first, start
                    elif field == _TEXT:
                        texts[count, 0], texts[count, 1] = first, start
                    elif field == _FIELD:
                        with_fields[count, 0], with_fields[count, 1] = whole, at
                if start < 0:
                    return MALFORMED, ids, texts, is_ascii, with_fields, options
                is_ascii[count] = _is_ascii(data, ids, count) & _is_ascii(data, texts, count)
            count += 1
    count = MALFORMED if at < 0 else count
    return count, ids[:count], texts[:count], is_ascii[:count], with_fields[:count], options[:used]


@inline
def read_varint(data: Array, at: int, end: int) -> tuple[int, int]:
    """A number and the place after it, or MALFORMED for that."""
    value = 0
    for i in range(min(10, end - at) if at >= 0 else 0):
        value |= (int(data[at + i]) & 0x7F) << 7 * i
        if data[at + i] < 0x80:
            return value, at + i + 1
    return 0, MALFORMED


@inline
def _next_field(data: Array, at: int, end: int) -> tuple[int, int, int]:
    """A field's first byte, where its value starts, and where it ends, or MALFORMED for that. A group is one field."""
    field, start, at = _next_part(data, at, end)
    depth = int(field & 7 == _START_GROUP)
    while depth and at >= 0:
        inner, _, at = _next_part(data, at, end)
        depth += int(inner & 7 == _START_GROUP) - int(inner & 7 == _END_GROUP)
    return field, start, MALFORMED if field & 7 == _END_GROUP else at


@inline
def _next_part(data: Array, at: int, end: int) -> tuple[int, int, int]:
    """What `_next_field` gives, where the start and the end of a group are fields without a value."""
    field, start = read_varint(data, at, end)
    size = -1
    if field & 7 == 0 and field > 7:
        return field, start, read_varint(data, start, end)[1]
    if field & 7 == 2:
        size, start = read_varint(data, start, end)
    elif field & 3 == 1:
        size = 4 if field & 4 else 8
    elif field & 7 == _START_GROUP or field & 7 == _END_GROUP:
        size = 0
    return field, start, start + size if field > 7 and start >= 0 and 0 <= size <= end - start else MALFORMED


@inline
def _is_ascii(data: Array, spans: Array, d: int) -> bool:
    highest = np.uint8(0)
    for i in range(spans[d, 0], spans[d, 1]):
        highest = max(highest, data[unsigned(i)])
    return bool(highest < 0x80)


class TagHeads(NamedTuple):
    """For each category, all of its encoded Tag but the eight bytes of the score."""

    starts: Array
    data: Array


@kernel
def hold_heads(heads: TagHeads) -> Held[TagHeads]:
    return hold(heads)


def tag_heads(categories: list[str], has_regions: bool) -> Held[TagHeads]:
    region = tagger_pb2.REGION_CERTAIN if has_regions else None
    tags = [
        tagger_pb2.Result(tags=[{"category": each, "score": 1, "region": region}]).SerializeToString()
        for each in categories
    ]
    # The region's two bytes move in front of the score's nine, and the kernel fills in the second.
    heads = [tag[:-11] + tag[-2:] + tag[-11:-10] if has_regions else tag[:-8] for tag in tags]
    starts = starts_of(np.fromiter(map(len, heads), np.int64, len(heads)))
    return hold_heads(TagHeads(starts, np.frombuffer(b"".join(heads), np.uint8)))


@kernel
def encode_results(
    data: Array, ids: Array, starts: Array, categories: Array, scores: Array, regions: Array, held: Held[TagHeads]
) -> tuple[Array, int]:
    """Field 1 of a response, a Result for each of the spans `ids`; and how many of them have no tag."""
    heads, score_bytes = held.value, scores.view(np.uint8)
    sizes, total, untagged = np.empty(len(ids), np.int64), 0, 0
    for d in range(len(ids)):
        length = ids[d, 1] - ids[d, 0]
        sizes[d] = 1 + _varint_size(length) + length if length else 0
        for tag in range(starts[d], starts[d + 1]):
            sizes[d] += heads.starts[categories[tag] + 1] - heads.starts[categories[tag]] + 8
        total += 1 + _varint_size(sizes[d]) + sizes[d]
        untagged += starts[d] == starts[d + 1]
    out, at = np.empty(total, np.uint8), 0
    for d in range(len(ids)):
        at = _open_field(out, at, _RESULT, sizes[d])
        if ids[d, 1] > ids[d, 0]:
            at = copy_bytes(out, _open_field(out, at, _ID, ids[d, 1] - ids[d, 0]), data, ids[d, 0], ids[d, 1])
        for tag in range(starts[d], starts[d + 1]):
            head = int(categories[tag])
            at = copy_bytes(out, at, heads.data, heads.starts[head], heads.starts[head + 1])
            if len(regions):
                out[at - 2] = regions[tag]
            at = copy_bytes(out, at, score_bytes, 8 * tag, 8 * tag + 8)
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
def copy_bytes(out: Array, at: int, source: Array, start: int, end: int) -> int:
    for i in range(end - start):
        out[unsigned(at + i)] = source[unsigned(start + i)]
    return at + end - start
