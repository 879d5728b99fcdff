"""What a word is. The scanner cuts documents at the same places, and asks this module about each new spelling."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from .characters import APOSTROPHES, CLASS_OF, CONSONANT, MARK, is_invisible, stands_alone

BREAK = "。"
"""The word that stands for punctuation between two one-character words, so that no term runs across it unasked."""

# These two read a text that is spelt in the classes of its characters. A wildcard is a `w`.
_CHUNK = re.compile(r"[AS]m*+|[vcdw](?:[vcdwm]++|'(?=c)|(?<=[dw])\.(?=[dw]))*+")
_PUNCTUATION = re.compile(r"[p'.]")

_WILDCARD = re.compile(r"[*?]")
_NUMBER = re.compile(r"\d+(?:[.,٫٬]\d+)*")
_FOOTNOTE = re.compile(r"(?:(?<=[^\W\d_⁰¹²³⁴-⁹]{3})|(?<=\d))[⁰¹²³⁴-⁹]++$")  # which spares km²
_PERSIAN_HALF_SPACE = re.compile("(?<=[\u0600-\u06ff])\u200c")
_LONGEST_MARK_RUN = 30  # as in Unicode's stream-safe text format
_LONG_MARK_RUN = re.compile(f"m{{{_LONGEST_MARK_RUN}}}(?=m)")
_PLAIN_SYMBOLS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("’"): ord("'")}


class _Visible(dict[int, str]):
    """A `str.translate` table that drops invisible characters and gives all apostrophes one form."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = "'" if character in APOSTROPHES else "" if is_invisible(character) else character
        return self[code]


_VISIBLE = _Visible()


def fold(text: str, keep_case: bool = False) -> str:
    """Drop invisible characters, and apply NFKC and case folding."""
    if text.isascii():
        return text if keep_case else text.lower()
    text = text.translate(_VISIBLE)
    # Normalising takes time in the square of a run of marks, so longer runs than any script has go in pieces.
    cuts = [run.end() for run in _LONG_MARK_RUN.finditer(text.translate(CLASS_OF))] if text[_LONGEST_MARK_RUN:] else []
    pieces = [unicodedata.normalize("NFKC", text[start:end]) for start, end in pairwise([0, *cuts, len(text)])]
    if keep_case:
        return "".join(pieces)
    # Folding can undo the normal form, and leaves the dot of İ on an i that has its own.
    return "".join(unicodedata.normalize("NFKC", piece.casefold().replace("i\u0307", "i")) for piece in pieces)


def with_own_case(text: str, language: str) -> str:
    """Lower the one capital that depends on the language: in Turkish, I is the capital of ı."""
    return text.replace("I\u0307", "İ").replace("I", "ı") if language == "turkish" else text


def split_words(text: str, keep_case: bool = False) -> list[str]:
    """The folded, unstemmed words of a text."""
    if text.isalpha() and text.translate(CLASS_OF).strip("vc") == "":
        return _words_of(text, keep_case, False)
    return [word for _, _, word in _located(text, keep_case, False)]


def split_term(text: str, keep_case: bool = False) -> tuple[str, ...]:
    """The words of a rule's term, with their wildcards."""
    if text.isascii() and text.replace(" ", "").isalnum():
        return tuple(fold(text, keep_case).split())
    words = tuple(word for _, _, word in _located(text, keep_case, True))
    # A stored term can be marks alone. It stays a word, which no document has.
    return words or ((text,) if text and all(CLASS_OF[ord(each)] == MARK for each in text) else ())


def split_literal(text: str, keep_case: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A literal's words, and the symbols before, between and after them. It has no wildcards."""
    found = list(_located(text, keep_case, False))
    bounds = zip([0, *(end for _, end, _ in found)], [*(start for start, _, _ in found), len(text)], strict=True)
    gaps = ("".join(text[start:end].translate(_PLAIN_SYMBOLS).split()) for start, end in bounds)
    return tuple(word for _, _, word in found), tuple(gaps)


def _classes(text: str, has_wildcards: bool) -> str:
    classes = text.translate(CLASS_OF)
    if has_wildcards and _WILDCARD.search(text):
        return "".join("w" if character in "*?" else kind for character, kind in zip(text, classes, strict=True))
    return classes


def _located(text: str, keep_case: bool, has_wildcards: bool) -> Iterator[tuple[int, int, str]]:
    """Each word, after its start and its end."""
    classes, after_alone = _classes(text, has_wildcards), None
    for chunk in _CHUNK.finditer(classes):
        start, end = chunk.span()
        if not text[start:end].strip("*") and "A" in classes[max(start - 1, 0) : end + 1]:
            continue  # a star has nothing to add to a one-character word
        if classes[start] == "A" and after_alone and _PUNCTUATION.search(classes, after_alone, start):
            yield start, start, BREAK
        after_alone = end if classes[start] == "A" else None
        for word in _words_of(text[start:end], keep_case, has_wildcards):
            yield start, end, word


def _words_of(chunk: str, keep_case: bool, has_wildcards: bool) -> list[str]:
    """A chunk is nearly always one word, but folding can make it several."""
    if chunk.isascii():
        return [fold(chunk, keep_case)]
    folded = fold(_PERSIAN_HALF_SPACE.sub(" ", _FOOTNOTE.sub("", chunk)), keep_case)
    return [folded[slice(*word.span())] for word in _CHUNK.finditer(_classes(folded, has_wildcards))]


def with_unit_apart(word: str) -> tuple[str, ...]:
    """A word that is a number and then letters, such as 500ml, as those two. Any marks of exactness go on both."""
    bare = word.lstrip("=")
    if (number := _NUMBER.match(bare)) and (unit := bare[number.end() :]):  # noqa: SIM102
        if CLASS_OF[ord(unit[0])] == CONSONANT or (unit[0].isascii() and unit[0].isalpha()):
            return word.removesuffix(unit), word.removesuffix(bare) + unit
    return (word,)


def is_pattern(word: str) -> bool:
    """Whether a term's word is matched by its spelling and not by its stem."""
    return "*" in word or "?" in word or word[0] == "="


def is_number(word: str) -> bool:
    return word.replace(".", "").replace(",", "").isdigit()


def join_words(words: tuple[str, ...] | list[str]) -> str:
    """Write words as people do: with spaces, except between the characters of unspaced scripts."""
    text = words[0]
    for before, word in pairwise(words):
        is_unspaced = all(each == BREAK or stands_alone(each[0]) for each in (before, word))
        text += word if is_unspaced else f" {word}"
    return text if split_term(text) == tuple(words) else " ".join(words)
