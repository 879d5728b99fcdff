"""Turns an encoded reply into protobuf's JSON form, a part at a time, without a Python object for any message."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import orjson
from google.protobuf.descriptor import FieldDescriptor

from taxorule.v1 import tagger_pb2 as api

from ...dsl.native.arrays import Array, starts_of
from ...dsl.native.intrinsics import unsigned
from ...dsl.native.jit import Held, hold, inline, kernel
from .calls import Method
from .wire import copy_bytes, read_varint

_PART_BYTES = 1 << 17  # of the encoded reply; a part ends with the first result that reaches past so many
_MESSAGE, _STRING, _DOUBLE, _NUMBER, _CHOICE = range(5)
_KIND, _TARGET, _KEY, _IS_LIST, _SHOWS_ZERO = range(5)  # the columns of a field
_KINDS = {
    FieldDescriptor.TYPE_MESSAGE: _MESSAGE,
    FieldDescriptor.TYPE_STRING: _STRING,
    FieldDescriptor.TYPE_DOUBLE: _DOUBLE,
    FieldDescriptor.TYPE_UINT32: _NUMBER,
    FieldDescriptor.TYPE_BOOL: _CHOICE,
    FieldDescriptor.TYPE_ENUM: _CHOICE,
}
_MESSAGES = list(api.DESCRIPTOR.message_types_by_name)
_DEEPEST = 8
_OPEN, _CLOSE, _OPEN_LIST, _CLOSE_LIST, _COMMA, _QUOTE, _PERCENT, _LETTER_B, _ZERO = b'{}[],"%b0'


class _Schema(NamedTuple):
    fields: Array  # int32, by message, field number and column. A target is a message, or the word of the value 0.
    starts: Array  # by word. The first 256 words are what each byte of a string becomes.
    words: Array  # uint8


class JsonReplies:
    """It is thread-safe. It relies on a reply's lists each standing in one piece, as every encoder writes them."""

    def __init__(self) -> None:
        words = [orjson.dumps(chr(byte))[1:-1] if byte < 0x80 else bytes([byte]) for byte in range(256)]
        words[_PERCENT], fields = b"%%", np.zeros((len(_MESSAGES), 16, 5), np.int32)
        for message, descriptor in enumerate(api.DESCRIPTOR.message_types_by_name.values()):
            for field in descriptor.fields:
                inner = field.message_type and field.message_type.name
                target = _MESSAGES.index(inner) if inner in _MESSAGES else len(words) + 1
                shows_zero = field.has_presence or field.is_repeated
                fields[message, field.number] = _KINDS[field.type], target, len(words), field.is_repeated, shows_zero
                choices = [each.name for each in field.enum_type.values] if field.enum_type else [False, True]
                words += (f'"{field.json_name}":'.encode(), *map(orjson.dumps, choices))
        starts = starts_of(np.array(list(map(len, words))))
        self._schema = _hold_schema(_Schema(fields, starts, np.frombuffer(b"".join(words), np.uint8)))
        self._growth = 2 * int(np.diff(starts).max())  # no byte of a reply gives more bytes of JSON
        list(self.parts(b"", Method.Tag))  # so that no caller waits for the compiler

    def parts(self, reply: bytes, method: Method) -> Iterator[bytes]:
        """The pieces of the JSON. A short reply is one piece."""
        data, message, at, last = np.frombuffer(reply, np.uint8), _MESSAGES.index(f"{method.name}Response"), 0, 0
        while True:
            template, doubles, at, last = _transcode(data, at, last, message, self._schema, self._growth)
            numbers = orjson.dumps(doubles, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].split(b",") if len(doubles) else ()
            yield template.tobytes() % tuple(numbers)
            if at == len(reply):
                return


@kernel
def _hold_schema(schema: _Schema) -> Held[_Schema]:
    return hold(schema)


@kernel
def _transcode(
    data: Array, at: int, last: int, message: int, held: Held[_Schema], growth: int
) -> tuple[Array, Array, int, int]:
    """One part, with `%b` for each of its doubles; those doubles; where it ends; and the number of its last field."""
    schema, end = held.value, _end_of_part(data, at)
    out, doubles = np.empty(growth * (end - at) + 4, np.uint8), np.empty((end - at) // 9, np.float64)
    outer, double_bytes, depth, filled = np.empty((_DEEPEST, 3), np.int64), doubles.view(np.uint8), 0, 0
    out[0], used = _OPEN, int(at == 0)
    while at < end or depth:
        if at == end:
            used, depth = _close(out, used, schema.fields[message, last, _IS_LIST]), depth - 1
            message, last, end = outer[depth, 0], outer[depth, 1], outer[depth, 2]
            continue
        field, start, value = _byte(data, at) >> 3, at + 1, 0
        kind, target = schema.fields[message, field, _KIND], schema.fields[message, field, _TARGET]
        if kind == _DOUBLE:
            at = start + 8
            for i in range(start, at):
                value |= _byte(data, i)
        else:
            value, start = read_varint(data, start, end)
            at = start + value * (kind <= _STRING)
        if not (value or schema.fields[message, field, _SHOWS_ZERO]):
            continue
        used, last = _announce(out, used, schema, message, last, field), field
        if kind == _MESSAGE:
            outer[depth, 0], outer[depth, 1], outer[depth, 2] = message, last, end
            message, last, end, at, depth = target, 0, at, start, depth + 1
            used = _put(out, used, _OPEN)
        elif kind == _STRING:
            used = _put(out, used, _QUOTE)
            for i in range(start, at):
                used = _word(out, used, schema, _byte(data, i))
            used = _put(out, used, _QUOTE)
        elif kind == _DOUBLE:
            filled = copy_bytes(double_bytes, filled, data, start, at)
            used = _put(out, _put(out, used, _PERCENT), _LETTER_B)
        else:
            used = _word(out, used, schema, target + value) if kind == _CHOICE else _digits(out, used, value)
    if at == len(data):
        used = _close(out, used, schema.fields[message, last, _IS_LIST])
    return out[:used], doubles[: filled >> 3], at, last


@inline
def _end_of_part(data: Array, start: int) -> int:
    """No response has a double of its own, so each of its fields starts with a number or with a length."""
    at = start
    while at < min(len(data), start + _PART_BYTES):
        value, after = read_varint(data, at + 1, len(data))
        at = after + value * (data[at] & 7 == 2)
    return at


@inline
def _announce(out: Array, used: int, schema: _Schema, message: int, last: int, field: int) -> int:
    """Write what stands between the last value of a message and the next."""
    if field != last and schema.fields[message, last, _IS_LIST]:
        used = _put(out, used, _CLOSE_LIST)
    if last:
        used = _put(out, used, _COMMA)
    if field != last:
        used = _word(out, used, schema, schema.fields[message, field, _KEY])
        if schema.fields[message, field, _IS_LIST]:
            used = _put(out, used, _OPEN_LIST)
    return used


@inline
def _close(out: Array, used: int, is_in_list: int) -> int:
    return _put(out, _put(out, used, _CLOSE_LIST) if is_in_list else used, _CLOSE)


@inline
def _byte(data: Array, at: int) -> int:
    """As a signed number. Mixed with those, an unsigned one would become a float."""
    return np.int64(data[unsigned(at)])  # pyright: ignore[reportReturnType]


@inline
def _put(out: Array, used: int, byte: int) -> int:
    out[unsigned(used)] = byte
    return used + 1


@inline
def _word(out: Array, used: int, schema: _Schema, word: int) -> int:
    return copy_bytes(out, used, schema.words, schema.starts[word], schema.starts[word + 1])


@inline
def _digits(out: Array, used: int, value: int) -> int:
    power = 1
    while value >= 10 * power:
        power *= 10
    while power:
        used, power = _put(out, used, _ZERO + value // power % 10), power // 10
    return used
