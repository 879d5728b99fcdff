"""Finds documents that are near copies of each other, such as the offers of one shop with the same boilerplate."""

import zlib

import numpy as np

from ...dsl.native.arrays import Array, Lists, list_at
from ...dsl.native.intrinsics import unsigned
from ...dsl.native.jit import inline, kernel
from .terms import Terms

_BANDS = 12  # of two least hashes each, which together find 7 in 8 of the pairs that are just alike enough
_LEAST_LIKENESS = 0.4  # the share of their terms that two documents have in common
_LEAST_SHARED = 10  # terms; shorter texts are alike by chance


def find_families(rows: Lists, terms: Terms) -> Array:
    """For each document, the first one of which it is a near copy, or else itself."""
    # The hashes come from the spellings, so that more documents do not change which ones are compared.
    starts, forms = terms.vocabulary.spellings
    of_forms = np.array([zlib.crc32(form.encode("utf-8", "replace")) for form in terms.forms], np.int64)
    hashes = np.diff(np.append(0, np.cumsum(of_forms[forms]))[starts[: terms.learnable + 1]])
    hashes[~terms.vocabulary.is_plain[: terms.learnable]] = -1
    earlier = np.empty((_BANDS, len(rows.starts) - 1), np.int32)
    for band in range(_BANDS):
        _, first, bucket = np.unique(_band_keys(rows, hashes, band), return_index=True, return_inverse=True)
        earlier[band] = first[bucket]
    return _verified(rows, earlier, terms.vocabulary.is_plain)


@kernel
def _band_keys(rows: Lists, hashes: Array, band: int) -> Array:
    keys = np.empty(len(rows.starts) - 1, np.int64)
    for d in range(len(keys)):
        first = second = 1 << 62
        for term in list_at(rows, d):
            if term < len(hashes) and hashes[unsigned(term)] >= 0:
                first = min(first, _mixed(hashes[unsigned(term)] + (2 * band << 40)))
                second = min(second, _mixed(hashes[unsigned(term)] + (2 * band + 1 << 40)))
        keys[d] = 31 * first + second
    return keys


@inline
def _mixed(value: int) -> int:
    value *= 0x369DEA0F31A53F85
    return (value ^ value >> 29) * 0x2545F4914F6CDD1D


@kernel
def _verified(rows: Lists, earlier: Array, is_plain: Array) -> Array:
    """Each document is compared with the heads of the families that its bands suggest, so that no chains form."""
    heads, holder = np.empty(earlier.shape[1], np.int32), np.full(len(is_plain), -1, np.int32)
    for d in range(len(heads)):
        heads[d], size = d, 0
        for term in list_at(rows, d):
            if is_plain[term]:
                holder[unsigned(term)], size = d, size + 1
        for band in range(len(earlier)):
            if heads[d] != d or earlier[band, d] == d:
                continue
            head, shared, either = int(heads[earlier[band, d]]), 0, size
            for term in list_at(rows, head):
                if is_plain[term]:
                    shared, either = shared + (holder[term] == d), either + (holder[term] != d)
            if shared >= max(_LEAST_LIKENESS * either, _LEAST_SHARED):
                heads[d] = head
    return heads
