"""The scanner's class for each code point, worked out a block at a time as scripts are met."""

import unicodedata

import numpy as np

from .words import fold, is_combining, is_word_character, stands_alone

UNCLASSIFIED, SEPARATOR, LETTER, ALONE, COMBINING = range(5)

CLASSES = np.zeros(1 << 21, np.uint8)
_BLOCK_BITS = 7


def classify_all_in(text: str) -> None:
    """Fill in the classes of all of a text's characters. Threads that race write the same values."""
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    for block in np.unique(codes[CLASSES[codes] == UNCLASSIFIED] >> _BLOCK_BITS).tolist():
        block_codes = range(block << _BLOCK_BITS, (block + 1) << _BLOCK_BITS)
        CLASSES[block_codes.start : block_codes.stop] = [_class_of(chr(code)) for code in block_codes]


def _class_of(character: str) -> int:
    if unicodedata.category(character) in ("Cn", "Co", "Cs"):
        return SEPARATOR
    if is_combining(character):
        return COMBINING
    folded = fold(character)
    if not any(map(is_word_character, folded)):
        return SEPARATOR
    return ALONE if all(map(stands_alone, folded)) else LETTER


classify_all_in("a")
