"""What a word is. The scanner only decides where text may safely be cut; this module decides the rest."""

import re
import unicodedata
from itertools import pairwise

_WILDCARD = re.compile(r"([*?])")
_ONE_CHARACTER_WORDS = re.compile(
    "[\u0e00-\u0e7f"  # Thai
    "\u3040-\u30ff\u31f0-\u31ff\U0001aff0-\U0001b16f"  # Kana
    "\u3005-\u3007\u3021-\u3029\u3038-\u303b\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"  # Han
)
_LONGEST_MARK_RUN = 30  # as in Unicode's stream-safe text format
_LONG_MARK_RUN = re.compile(f"m{{{_LONGEST_MARK_RUN}}}(?=m)")


def is_word_character(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def stands_alone(character: str) -> bool:
    """Whether a character is a word by itself, as in scripts that are written without spaces."""
    return bool(_ONE_CHARACTER_WORDS.match(character)) and is_word_character(character)


def is_combining(character: str) -> bool:
    """Whether normalisation can merge a character into the one before it, or move it."""
    return unicodedata.combining(unicodedata.normalize("NFKD", character)[0]) != 0


class _Spacing(dict[int, str]):
    """A `str.translate` table that leaves words with spaces between them."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        spaced = f" {character} " if stands_alone(character) else character
        self[code] = spaced if is_word_character(character) else " "
        return self[code]


class _Marks(dict[int, str]):
    """A `str.translate` table that gives `m` for a combining character and a dot for any other."""

    def __missing__(self, code: int) -> str:
        self[code] = "m" if is_combining(chr(code)) else "."
        return self[code]


_SPACING, _MARKS = _Spacing(), _Marks()


def fold(text: str, keep_case: bool = False) -> str:
    """NFKC and case folding. Folding can undo the normal form, so it is restored."""
    if text.isascii():
        return text if keep_case else text.lower()
    # Normalising takes time in the square of a run of marks, so longer runs than any script has go in pieces.
    cuts = [run.end() for run in _LONG_MARK_RUN.finditer(text.translate(_MARKS))] if text[_LONGEST_MARK_RUN:] else []
    pieces = [unicodedata.normalize("NFKC", text[start:end]) for start, end in pairwise([0, *cuts, len(text)])]
    return "".join(pieces if keep_case else (unicodedata.normalize("NFKC", piece.casefold()) for piece in pieces))


def split_words(text: str, keep_case: bool = False) -> list[str]:
    """The folded, unstemmed words of a text."""
    return fold(text, keep_case).translate(_SPACING).split()


def split_term(text: str, keep_case: bool = False) -> tuple[str, ...]:
    """The words of a rule's term, with their wildcards."""
    if not _WILDCARD.search(text):
        return tuple(split_words(text, keep_case))
    words: list[str] = []
    for run in text.split():
        pieces = _WILDCARD.split(run)
        pieces[::2] = [fold(piece, keep_case).translate(_SPACING) for piece in pieces[::2]]
        found = "".join(pieces).split()
        if any(stands_alone(word[0]) for word in found):
            found = [word for word in found if word.strip("*")]  # a star has nothing to add to a one-character word
        words += found
    return tuple(words)


def split_literal(text: str, keep_case: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A literal's words, and the symbols before, between and after them. It has no wildcards."""
    rest, words, gaps = fold(text, keep_case).replace("’", "'"), split_words(text, keep_case), []
    for word in words:
        gap, _, rest = rest.partition(word)
        gaps.append(gap)
    return tuple(words), tuple("".join(gap.split()) for gap in [*gaps, rest])


def is_pattern(word: str) -> bool:
    """Whether a term's word is matched by its spelling and not by its stem."""
    return "*" in word or "?" in word or word[0] == "="


def join_words(words: tuple[str, ...] | list[str]) -> str:
    """Write words as people do: with spaces, except between the characters of unspaced scripts."""
    text = words[0]
    for word in words[1:]:
        text += word if stands_alone(text[-1]) and stands_alone(word[0]) else f" {word}"
    return text if split_term(text) == tuple(words) else " ".join(words)
