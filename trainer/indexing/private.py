"""Finds the words that identify people: e-mail addresses, phone and account numbers, and the names beside them."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from ...dsl.native.arrays import Array
from ...dsl.text.analysis import Analysis

_SIGN_OFFS = (
    "regards|sincerely|faithfully|wishes|thanks|thank you|cheers|yours|grüße|grüßen|gruß|cordialement|saludos"
    "|atentamente|saluti|groet|groeten|hälsningar|hilsen|terveisin|cumprimentos"
)
_CONTACT = re.compile(
    r"(?<![\w.+-])[\w.+-]++(?:@| ?[(\[]at[)\]] ?)[\w-]++(?:\.[\w-]++)++"  # an e-mail address
    r"|(?<!\w)(?<!\d[.,])[A-Za-z]*+\d"  # a number of six digits or more, in any grouping
    r"(?:(?:[ /-]|\) ?| ?\(| - |\.(?=\d++[.-])|(?<=\.\d\d)\.|(?<=\.\d{3})\.)?+\d){5,}+\w*+"
    r"|(?i:\b(?:account|acct|a/c|iban|phone|tel|ext|konto|compte)\b\W{0,3}(?:number|no|nr)?\W{0,3})\w*\d{3}\w*+"
)
_SIGN_OFF = re.compile(rf"(?i)\b(?:{_SIGN_OFFS})\b")
# A last line of a few words, and the end of the line before it.
_LAST_LINE = re.compile(r"(\S+)[ \t\r]*\n\s*(?:[-–—~]+ ?)?((?:[^\W\d_][\w'’.-]*+ ?){1,4})\s*\Z")
_CLOSING = re.compile(rf"(?i)(?:{_SIGN_OFFS}|rgds|br|lg|vg|mfg|--|iphone|android),?")
_WORD = re.compile(r"[^\W\d_][\w'’-]*+")
_REACH = 80  # characters from a contact detail, or from the end of a text, within which a name belongs to it


class PrivateWords:
    """Counts the documents in which each word is part of a contact detail, or a name near one."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._counts = analysis, Counter[str]()

    def add(self, text: str) -> None:
        if pieces := list(_private_pieces(text)):
            self._counts.update(set(self._analysis.words(" ".join(pieces))))

    def among(self, forms: list[str], documents: Array) -> Array:
        """Which forms are private in at least half of the `documents` that hold each."""
        counts = np.fromiter(map(self._counts.__getitem__, forms), np.int64, len(forms))
        return (counts > 0) & (2 * counts >= documents)


def _private_pieces(text: str) -> Iterator[str]:
    near = [(found.end(), len(text)) for found in _SIGN_OFF.finditer(text, max(0, len(text) - _REACH))][:1]
    if found := _LAST_LINE.search(text, max(0, len(text) - _REACH)):
        before, words = found[1], found[2].split()
        is_titled = words[0].istitle() and words[-1].istitle() and before[-1] in ",.!?"
        yield from words if (is_titled or _CLOSING.fullmatch(before)) and not words[-1].endswith(".") else ()
    for found in _CONTACT.finditer(text) if _may_have_contact(text) else ():
        yield from (piece for piece in found[0].split() if "@" in piece or not piece.isalpha())
        near.append((max(found.start() - _REACH, 0), found.end() + _REACH))
    for start, end in near:
        yield from _names(text, start, end)


def _may_have_contact(text: str) -> bool:
    return any(mark in text for mark in (*"@0123456789", "(at)", "[at]"))


def _names(text: str, start: int, end: int) -> Iterator[str]:
    """Words with a capital, unless that only starts a sentence."""
    words = list(_WORD.finditer(text, start, end))
    for word, following in zip(words, [*words[1:], None], strict=False):
        goes_on = following and following[0][0].isupper()
        before = text[max(0, word.start() - 3) : word.start()].rstrip(" ")
        is_first = not word.start() or before.endswith((".", "!", "?"))
        if word[0][0].isupper() and (goes_on or not is_first or not following):
            yield word[0]
