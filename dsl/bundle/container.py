"""The bundle's envelope: magic bytes, a format version, a checksum, a JSON header, and aligned sections."""

import hashlib
import struct
from collections.abc import Mapping
from mmap import mmap
from typing import Any

import orjson

from ..folder.formats import FORMAT

MAGIC = b"\x89taxorule\r\n\x1a"

# The magic bytes, the format, the file's length, the SHA-256 of all that follows it, and the header's length.
_PREFIX = struct.Struct(f"<{len(MAGIC)}sIQ32sQ")
_CHECKED_FROM = _PREFIX.size - 8
_ALIGNMENT = 64


class BadBundle(Exception):
    """Why a bundle cannot be used: a code, a message and a fix."""


def pack(header: dict[str, Any], sections: Mapping[str, bytes]) -> bytes:
    places, padded, offset = {}, [], 0
    for name, section in sections.items():
        places[name] = [offset, len(section)]
        padded += [section, bytes(-len(section) % _ALIGNMENT)]
        offset += len(section) + len(padded[-1])
    text = orjson.dumps(header | {"sections": places})
    text += b" " * (-(_PREFIX.size + len(text)) % _ALIGNMENT)
    body = b"".join([text, *padded])
    checksum = hashlib.sha256(struct.pack("<Q", len(text)))
    checksum.update(body)
    return _PREFIX.pack(MAGIC, FORMAT, _PREFIX.size + len(body), checksum.digest(), len(text)) + body


def unpack(data: bytes | mmap) -> tuple[dict[str, Any], dict[str, memoryview]]:
    """The header with the format's number, and views of the sections."""
    view = memoryview(data)
    if not MAGIC.startswith(view[: len(MAGIC)]):
        fix = "give a rule folder, a file whose name ends in .rules, or a file from `taxorule compile`"
        raise BadBundle("not-a-bundle", "this is not a bundle", fix)
    if len(view) < _PREFIX.size:
        raise BadBundle("truncated-bundle", f"this bundle is truncated to {len(view)} bytes", "copy it again")
    _, version, length, checksum, header_length = _PREFIX.unpack_from(view)
    if version > FORMAT:
        message = f"this bundle has the newer format {version}; this taxorule reads up to format {FORMAT}"
        raise BadBundle("newer-bundle", message, "upgrade taxorule, or compile the rules with this version")
    if len(view) < length:
        message = f"this bundle is truncated: {len(view):,} of {length:,} bytes"
        raise BadBundle("truncated-bundle", message, "copy it again")
    if version < 1 or len(view) != length or hashlib.sha256(view[_CHECKED_FROM:]).digest() != checksum:
        raise BadBundle("altered-bundle", "this bundle was altered: its checksum is wrong", "copy or compile it again")
    body = view[_PREFIX.size + header_length :]
    header = orjson.loads(view[_PREFIX.size : _PREFIX.size + header_length]) | {"format": version}
    return header, {name: body[start : start + size] for name, (start, size) in header["sections"].items()}
