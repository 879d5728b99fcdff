"""The part that each character plays in a word. The scanner and `split_words` both cut text by these classes."""

import re
import unicodedata

UNCLASSIFIED = 0
SEPARATOR = ord(" ")
PUNCTUATION = ord("p")
"""A separator that also ends a run of one-character words."""
APOSTROPHE = ord("'")
"""Punctuation, except before a consonant in a word."""
POINT = ord(".")
"""Punctuation, except between two digits."""
MARK = ord("m")
"""An accent or an invisible character. It goes on with a word, and starts none."""
ALONE = ord("A")
"""A word by itself, as in scripts that are written without spaces."""
SIGN = ord("S")
"""A character that is cut from its neighbours because it stands for several words, such as ½."""
VOWEL = ord("v")
"""A letter before which French, Italian and Catalan elide, as in l'eau and d'hiver."""
CONSONANT = ord("c")
"""Any other letter."""
DIGIT = ord("d")

APOSTROPHES = "'’‘ʼ´＇"
_POINTS = ".,．٫٬"
_SIGNS_AFTER_A_NAME = "™℠"
_JOINING_PUNCTUATION = "-_‐‑·‧・･゠"
_ZERO_WIDTH_SPACE = "\u200b"
_SELECTORS = re.compile("[\u034f\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_THAI = re.compile("[\u0e00-\u0e7f]")
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
    "\u3040-\u30ff\u31f0-\u31ff\U0001aff0-\U0001b16f"  # Kana
    "\u3005-\u3007\u3021-\u3029\u3038-\u303b\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"  # Han
)


def is_word_character(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def stands_alone(character: str) -> bool:
    """Whether a folded character starts a word of its own, as in scripts that are written without spaces."""
    return CLASS_OF[ord(character)] == ALONE


def is_invisible(character: str) -> bool:
    """Whether a character, such as a soft hyphen, makes no difference to the word that it is in."""
    is_format = unicodedata.category(character) in ("Cf", "Me") and character != _ZERO_WIDTH_SPACE
    return is_format or bool(_SELECTORS.match(character))


def _class_of(character: str) -> int:
    if character in APOSTROPHES or character in _POINTS:
        return POINT if character in _POINTS else APOSTROPHE
    if is_invisible(character):
        return MARK
    plain = unicodedata.normalize("NFKD", character)
    if _THAI.match(character) and is_word_character(character):
        return ALONE  # its vowel signs and tone marks too
    if unicodedata.category(plain[0])[0] == "M":
        return MARK
    letters = [each for each in plain if unicodedata.category(each)[0] in "LN"]
    if not letters or character in _SIGNS_AFTER_A_NAME:
        is_punctuation = unicodedata.category(character)[0] in "PS" and character not in _JOINING_PUNCTUATION
        return PUNCTUATION if is_punctuation else SEPARATOR
    if all(map(_UNSPACED.match, letters)):
        return ALONE
    if not all(map(is_word_character, plain)) or any(map(_UNSPACED.match, letters)):
        return SIGN
    if unicodedata.category(character) == "Nd":
        return DIGIT
    return VOWEL if plain[0].lower() in "aeiouyhæœ" or not plain[0].isalpha() else CONSONANT


class _Classes(dict[int, int]):
    def __missing__(self, code: int) -> int:
        self[code] = _class_of(chr(code))
        return self[code]


CLASS_OF = _Classes()
"""By code point. With it, `str.translate` spells a text in classes."""
