"""Drops, in a kernel, the new spellings that cannot match any term, so that Python need not stem them.

A stemmer changes only the end of a word. So each stem has a few roots, and every word with that stem starts with one.
"""

import re
import string
from collections.abc import Iterable, Iterator

import numpy as np

from ..native.arrays import Array
from ..native.intrinsics import high_product, unsigned
from ..native.jit import quick_kernel
from .analysis import Analysis

_BITS_A_ROOT = 128
_MULTIPLIER = 0x2545F4914F6CDD1D
_END = "\n"
# What Snowball can take off a stem of one or two letters starts with one of these, or doubles its last letter.
_AFTER_A_SHORT_STEM = f"{_END}'efilns"


def build_sieve(stems: Iterable[str], patterns: Iterable[str], analysis: Analysis) -> Array:
    """A bit for the hash of each root. It is empty if any word at all might match."""
    roots = {re.split(r"[*?]", pattern.lstrip("=").lower())[0] for pattern in patterns}
    stems = [*stems, *analysis.synonym_stems]
    if analysis.language == "english":
        roots.update(root for stem in stems for root in _english_roots(stem))
    else:  # only numbers are sifted
        roots.update(string.ascii_lowercase, (re.split(r"[^0-9.,]", stem)[0] or "a" for stem in stems))
    bits = np.zeros(0 if "" in roots else _BITS_A_ROOT // 8 * len(roots) + 8, np.uint8)
    if len(bits):
        _sift(np.frombuffer("".join(f"{root}\0" for root in roots).encode(), np.uint8).copy(), bits, True)
    return bits


def _english_roots(stem: str) -> Iterator[str]:
    if len(stem) <= 2:
        yield from (stem + letter for letter in _AFTER_A_SHORT_STEM + stem[-1])
    else:
        yield stem
    if stem.endswith(("bl", "ble")):  # from "-bility"
        yield stem[: stem.rindex("b") + 1]
    if stem[-1] in "eiy":  # "using" gives use, "cry" cri, "skies" sky and "dying" die
        yield from (stem[:-1] + letter for letter in "aeiy")
        yield stem[:-2] + "y" if stem.endswith("ie") else stem


def sifted(spellings: Array, bits: Array) -> tuple[Array, Array, int]:
    """Of spellings that each end in a line feed: those that may match, their places, and the number of them all."""
    return _sift(spellings, bits, False)


@quick_kernel
def _sift(text: Array, bits: Array, is_building: bool) -> tuple[Array, Array, int]:
    """While building, the text is the roots, each followed by a zero byte."""
    out, places = np.empty(len(text), np.uint8), np.empty(len(text) // 2, np.int64)
    used = start = hashed = kept = count = 0
    may_match = len(bits) == 0
    for byte in text:
        if is_building and byte == 0:
            bit = high_product(hashed, 8 * len(bits))
            bits[bit >> 3] |= 1 << (bit & 7)
            hashed = 0
            continue
        hashed = (hashed + (int(byte) | 0x20 * (0x41 <= byte <= 0x5A))) * _MULTIPLIER
        if not is_building:
            bit = high_product(hashed, 8 * len(bits))
            may_match = may_match or bits[unsigned(bit >> 3)] >> (bit & 7) & 1 != 0 or byte >= 0x80
            out[unsigned(used)], used = byte, used + 1
            if byte == 0x0A:
                places[kept], count, kept = count, count + 1, kept + may_match
                used = start = used if may_match else start
                hashed, may_match = 0, len(bits) == 0
    return out[:used], places[:kept], count
