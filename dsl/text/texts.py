"""Documents as the scanner reads them: UTF-8, a slice at a time."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..native.arrays import Array, starts_of
from .fields import TEXT_FIELD, Content
from .markup import without_markup
from .scanner import PADDING

_SLICE_BYTES = 1 << 19  # keeps what the kernels hand each other in the processor's cache
_SLICE_DOCUMENTS = 1 << 11
_PADDING, _TEXT_PADDING = bytes(PADDING), "\0" * PADDING


class Fields(NamedTuple):
    """Document d is the texts `starts[d] : starts[d + 1]`: its named fields in order, and then its main text."""

    starts: Array
    names: list[str]


class Texts(NamedTuple):
    """Text t is `data[spans[t, 0] : spans[t, 1]]`, in valid UTF-8. Padding ends the data."""

    data: Array  # uint8
    spans: Array  # int64
    fields: Fields | None = None
    """Which texts make up each document. If this is None, each text is a document."""


def encode(documents: Sequence[Any]) -> Iterator[Texts]:
    """Encode Contents, in slices of a size that suits the kernels. A lone surrogate separates words."""
    try:
        lengths = np.fromiter(map(str.__len__, documents), np.int64, len(documents))
    except TypeError:
        split = list(map(_fields_of, documents))
        for part in slices(np.array([sum(len(text) for _, text in fields) for fields in split])):
            names, texts = zip(*(field for fields in split[part] for field in fields), strict=True)
            starts = starts_of(np.array([len(fields) for fields in split[part]]))
            yield Texts(*_encoded(texts, _lengths(texts)), Fields(starts, list(names)))
    else:
        for part in slices(lengths):
            yield Texts(*_encoded(documents[part], lengths[part]))


def shown(texts: Texts) -> Texts:
    """The same texts with their HTML markup blanked out."""
    plain = [without_markup(str(texts.data[start:end].data, "utf-8")) for start, end in texts.spans.tolist()]
    return Texts(*_encoded(plain, _lengths(plain)), texts.fields)


def _fields_of(document: Content) -> list[tuple[str, str]]:
    if isinstance(document, str):
        return [(TEXT_FIELD, document)]
    if not (isinstance(document, Mapping) and all(isinstance(each, str) for each in chain(*document.items()))):
        raise TypeError(f"a document is a string, or a mapping of names to strings; not {type(document).__name__}")
    fields = sorted((name.casefold(), text) for name, text in document.items())
    text = " ".join(value for name, value in fields if name == TEXT_FIELD)
    return [*(each for each in fields if each[0] != TEXT_FIELD), (TEXT_FIELD, text)]


def _lengths(texts: Sequence[str] | Sequence[bytes]) -> Array:
    return np.fromiter(map(len, texts), np.int64, len(texts))


def _encoded(texts: Sequence[Any], lengths: Array) -> tuple[Array, Array]:
    if all(map(str.isascii, texts)):
        return np.frombuffer("".join([*texts, _TEXT_PADDING]).encode(), np.uint8), _spans(lengths)
    encoded = [text.encode("utf-8", "replace") for text in texts]
    return np.frombuffer(padded(*encoded), np.uint8), _spans(_lengths(encoded))


def padded(*data: bytes) -> bytes:
    return b"".join((*data, _PADDING))


def slices(lengths: Array) -> Iterator[slice]:
    if len(lengths) == 1:
        yield slice(0, 1)
        return
    bounds, first = starts_of(lengths), 0
    while first < len(lengths):
        end = min(int(bounds.searchsorted(bounds[first] + _SLICE_BYTES)), first + _SLICE_DOCUMENTS, len(lengths))
        yield slice(first, end)
        first = end


def _spans(sizes: Array) -> Array:
    spans = np.zeros((len(sizes), 2), np.int64)
    if len(sizes) == 1:
        spans[0, 1] = sizes[0]
    else:
        spans[1:, 0] = sizes.cumsum(out=spans[:, 1])[:-1]
    return spans
