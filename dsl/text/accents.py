"""Drops the accents and vowel signs that a language's writers often leave out."""

import re
import unicodedata
from functools import cache

# Accented Latin letters that are letters of the language's alphabet. A language that is not here has none.
_OWN_LETTERS = {
    "basque": "ñ", "danish": "åæø", "estonian": "äöõüšž", "finnish": "åäöšž", "german": "äöü", "norwegian": "åæø",
    "spanish": "ñ", "swedish": "åäö", "turkish": "çğöşü",
}  # fmt: skip
# In these, accents tell so many words apart that all stay. The empty name is for a language that is not known.
_KEEPING_ALL = ("", "czech", "esperanto", "hungarian", "irish", "lithuanian", "polish", "romanian", "serbian")
_LIGATURES = {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d"}
_VARIANTS = dict(zip("ёѐѝأإآٱάέήίόύώϊϋΐΰ", "ееиااااαεηιουωιυιυ", strict=True))
_OPTIONAL = re.compile("[\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u0652\u0670]")  # Hebrew points and Arabic vowels
_STRESS = re.compile("(?<=[а-я])[\u0300\u0301]")


def without_accents(word: str, language: str) -> str:
    """A folded word as it is spelt by those who leave out what they can."""
    return word if word.isascii() else _STRESS.sub("", word.translate(_table(language))) or word


class _Unaccented(dict[int, str]):
    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        plain = _VARIANTS.get(letter, "" if _OPTIONAL.match(letter) else letter)
        if self._language not in _KEEPING_ALL and letter not in _OWN_LETTERS.get(self._language, ""):
            base = unicodedata.normalize("NFD", letter)[0]
            plain = _LIGATURES.get(letter, base if base.isascii() else plain)
        self[code] = plain
        return plain


_table = cache(_Unaccented)
