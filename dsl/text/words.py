"""What a word is. The scanner only decides where text may safely be cut; this module decides the rest."""

import re
import unicodedata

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


def fold(text: str) -> str:
    """NFKC and case folding. Folding can undo the normal form, so it is restored."""
    if text.isascii():
        return text.lower()
    # Normalising takes time in the square of a run of marks, so longer runs than any script has go in pieces.
    cuts = [run.end() for run in _LONG_MARK_RUN.finditer(text.translate(_MARKS))] if text[_LONGEST_MARK_RUN:] else []
    return "".join(
        unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text[start:end]).casefold())
        for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)
    )


def split_words(text: str) -> list[str]:
    """The folded, unstemmed words of a text."""
    return fold(text).translate(_SPACING).split()


def split_term(text: str) -> tuple[str, ...]:
    """The words of a rule's term, with their wildcards."""
    if not is_pattern(text):
        return tuple(split_words(text))
    words: list[str] = []
    for run in text.split():
        pieces = (piece if piece in ("*", "?") else fold(piece).translate(_SPACING) for piece in _WILDCARD.split(run))
        found = "".join(pieces).split()
        if any(stands_alone(word[0]) for word in found):
            found = [word for word in found if word.strip("*")]  # a star has nothing to add to a one-character word
        words += found
    return tuple(words)


def is_pattern(word: str) -> bool:
    return "*" in word or "?" in word


def join_words(words: tuple[str, ...] | list[str]) -> str:
    """Write words as people do: with spaces, except between the characters of unspaced scripts."""
    text = words[0]
    for word in words[1:]:
        text += word if stands_alone(text[-1]) and stands_alone(word[0]) else f" {word}"
    return text if split_term(text) == tuple(words) else " ".join(words)
