"""Drops, in a kernel, the new spellings that cannot match any term, so that Python need not stem them.

A stemmer changes only the end of a word. So each stem has a few roots, and every word with that stem starts with one.
The word is either that root itself, or ends as one of the stemmer's suffixes does.
"""

import re
import string
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..native.arrays import Array
from ..native.intrinsics import high_product, unsigned
from ..native.jit import quick_kernel
from .analysis import Analysis
from .words import is_number

_CELLS_A_ROOT = 64
_MULTIPLIER = 0x2545F4914F6CDD1D
_END = "\n"
_ENDING = re.compile(r"\*[^\W\d]{3,}")
# What Snowball can take off a stem of one or two letters starts with one of these, or doubles its last letter.
_AFTER_A_SHORT_STEM = f"{_END}'efilns"
# The last two letters of whatever English Snowball changes. A dot is any character.
_ENDINGS = (".e", ".i", ".l", ".s", ".y", "ed", "er", "ic", "ng", "nt", "on", "or", "sm", "st")
_IS_ENDING = np.zeros((256, 256), np.bool_)
for _first, _last in _ENDINGS:
    _IS_ENDING[ord(_last), slice(None) if _first == "." else ord(_first)] = True

_ROOT, _PREFIX = 1, 2  # the two bits of a cell; anything at all may follow a prefix


def build_sieve(stems: Iterable[str], patterns: Sequence[str], analysis: Analysis) -> Array:
    """A cell for the hash of each root and each prefix. It is empty if any word at all might match."""
    stems, roots = [*stems, *analysis.synonym_stems], set[str]()
    # Where units are parted from numbers, a word that starts with a digit has no run of letters in it.
    endings = {each for each in patterns if analysis.parts_units and _ENDING.fullmatch(each)}
    prefixes = {re.split(r"[*?]", each.lstrip("=").lower())[0] for each in patterns if each not in endings}
    if analysis.language == "english" and not (endings or analysis.known_words):
        roots.update(root for stem in stems for root in _english_roots(stem))
    else:  # only numbers are sifted
        numbers = set(filter(is_number, stems)) if analysis.parts_units else set()
        roots.update(number + _END for number in numbers)
        prefixes.update(number + "'" for number in numbers)
        prefixes.update(string.ascii_lowercase)
        prefixes.update(re.split(r"[^0-9.,]", stem)[0] or "a" for stem in stems if stem not in numbers)
    if "" in prefixes:
        return np.zeros(0, np.uint8)
    cells = np.zeros(_CELLS_A_ROOT // 4 * (len(roots) + len(prefixes)) + 8, np.uint8)
    for kind, each in ((_ROOT, roots), (_PREFIX, prefixes)):
        sift(np.frombuffer("".join(f"{start}\0" for start in each).encode(), np.uint8).copy(), cells, kind)
    return cells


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


def sifted(spellings: Array, cells: Array) -> tuple[Array, list[int]]:
    """Of spellings that each end in a line feed: those that may match, and their places."""
    kept, places = sift(spellings, cells, 0)
    return kept, places.tolist()


@quick_kernel
def sift(text: Array, cells: Array, building: int) -> tuple[Array, Array]:
    """`building` is 0, or the bit to set for each piece of the text that a zero byte follows."""
    out, places = np.empty(len(text), np.uint8), np.empty(len(text) // 2, np.int64)
    used = start = hashed = kept = count = cell = last = before_last = 0
    met = at_first = 0 if len(cells) else _PREFIX
    for byte in text:
        if building and byte == 0:
            place = high_product(hashed, 4 * len(cells))
            cells[place >> 2] |= building << 2 * (place & 3)
            hashed = 0
            continue
        letter = int(byte) | 0x20 * (0x41 <= byte <= 0x5A)
        hashed = (hashed + letter) * _MULTIPLIER
        if not building:
            place, whole = high_product(hashed, 4 * len(cells)), cell
            cell = at_first or int(cells[unsigned(place >> 2)]) >> 2 * (place & 3) & 3
            met |= cell | _PREFIX * (letter >> 7)
            out[unsigned(used)], used = byte, used + 1
            if byte == 0x0A:
                may_match = (met & _PREFIX | whole | cell | met * _IS_ENDING[last, before_last]) != 0
                places[kept], count, kept = count, count + 1, kept + may_match
                used = start = used if may_match else start
                hashed, met = 0, at_first
            before_last, last = last, letter
    return out[:used], places[:kept]
