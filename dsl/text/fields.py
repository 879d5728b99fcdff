"""What a document consists of."""

import hashlib
import zlib
from collections.abc import Mapping
from typing import TypeAlias

TEXT_FIELD = "text"

Content: TypeAlias = str | Mapping[str, str]
"""A document's text, or its fields by name. The main field is `text`."""


def whole_text(content: Content) -> str:
    return content if isinstance(content, str) else "\n".join(content.values())


def checksum_of(content: Content) -> int:
    return zlib.crc32(whole_text(content).encode("utf-8", "replace"))


def text_digest(content: Content) -> str:
    """What a document is known by, wherever it stands in a file. White space does not count."""
    return hashlib.sha256(" ".join(whole_text(content).split()).encode(errors="replace")).hexdigest()[:16]


def excerpt(content: Content, length: int) -> str:
    """The start of a document, on one line."""
    text = " ".join(whole_text(content)[: 4 * length].split())
    return text if len(text) <= length else f"{text[:length]}…"
