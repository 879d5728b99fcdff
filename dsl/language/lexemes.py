"""Reads the values of single tokens, and says in plain words what is wrong with one."""

import re
import unicodedata
from functools import lru_cache

from ..text.characters import is_invisible, is_word_character
from ..text.words import is_pattern, split_literal, split_term
from .calls import LARGEST_NUMBER, SIGNATURES
from .printer import category_text, is_bare_category
from .syntax import Term

LONGEST_PHRASE = 100

_CURLY_QUOTES = "“”„‟«»「」『』"
_CLOSED = re.compile(r'"(?:[^"\\]|\\.)*"')
_NUMBER = re.compile(r"[0-9]*\.?[0-9]+(?:[eE]-[0-9]+)?")
SIGN_OF_A_NAME = re.compile(r"(?<=[^\W\d_])[+#]+(?![^\W_])")


class Fault(Exception):
    """What is wrong with a token, `offset` characters into it."""

    def __init__(self, code: str, message: str, fix: str, offset: int = 0) -> None:
        super().__init__(message)
        self.code, self.message, self.fix, self.offset = code, message, fix, offset


@lru_cache(maxsize=1 << 16)
def read_term(text: str) -> Term:
    """The term that is written in quotes, in backticks, or as bare words with spaces between them."""
    marks = min(2, len(text) - len(text.lstrip("=")))
    try:
        term = _read_unmarked(text[marks:], marks)
    except Fault as fault:
        fault.offset += marks
        raise
    if not term.words:
        raise Fault("empty-term", f"{text} has no letter or digit, so it can never match", "remove it")
    if len(term.words) > LONGEST_PHRASE:
        message = f"this phrase has {len(term.words)} words; the limit is {LONGEST_PHRASE}"
        raise Fault("long-phrase", message, "shorten it, or join its parts with ^")
    return term


def _read_unmarked(text: str, marks: int) -> Term:
    if text.startswith("`"):
        if len(text) < 2 or not text.endswith("`"):
            raise Fault("unclosed-quote", "this backtick is never closed", "add ` at the end of the term")
        return make_term(text[1:-1], max(marks, 1), literal=True)
    if not text.startswith('"'):
        _check_bare(text)
        return make_term(text, marks)
    content = _unquote(text)
    if sign := SIGN_OF_A_NAME.search(text):
        message = f"{sign.group()} would be ignored, so that the term matches without it"
        raise Fault("symbol", message, f"write `{content}`, in backticks", sign.start())
    return make_term(content, marks)


def make_term(text: str, marks: int = 0, literal: bool = False) -> Term:
    """The term for a text. `marks` is 1 for exact words, and 2 for their letter case too."""
    words, gaps = split_literal(text, marks == 2) if literal else (split_term(text, marks == 2), ())
    return Term(tuple(word if marks == 1 and is_pattern(word) else "=" * marks + word for word in words), "", gaps)


def read_call(text: str) -> tuple[str, int]:
    name, _, number = text[:-1].strip().lower().partition("/")
    if name not in SIGNATURES:  # the grammar's case-insensitive match also takes letters such as ſ
        raise Fault("symbol", f"{name} is not an operator", "check its spelling")
    least, _, example = SIGNATURES[name]
    if least is None:
        if number:
            raise Fault("number", f"{name} takes no number", f"write it like {example}")
    elif not number or len(number) > 9 or not least <= int(number) <= LARGEST_NUMBER:
        raise Fault("number", f"{name} needs a number from {least} to {LARGEST_NUMBER:,}", f"write it like {example}")
    return name, int(number or 0)


def read_sample(text: str) -> str:
    """A blank line, which ends a sentence, is written as two escaped line feeds."""
    if not text.startswith('"'):
        raise Fault("test", "a test's text goes in plain quotation marks", 'write test "a text"')
    _unquote(text)
    return re.sub(r'\\(["\\])|\\n\\n', lambda found: found[1] or "\n\n", text[1:-1])


def read_category(text: str) -> str:
    if not text.startswith('"'):
        _check_quotes(text)
        if not is_bare_category(text):
            raise Fault("category-name", f"the id {text} needs quotes", f"write category {category_text(text)}")
        return text
    if not (category := _unquote(text)):
        raise Fault("category-name", "a category's id is empty", "write the id between the quotes")
    return category


def read_confidence(text: str) -> float:
    number = text[1:].strip()
    if _NUMBER.fullmatch(number) and 0 < float(number) <= 1:
        return float(number)
    raise Fault("confidence", f"{text} is not a confidence", "write a number above 0 and at most 1, such as @0.87")


def _unquote(text: str) -> str:
    if not _CLOSED.fullmatch(text):
        raise Fault("unclosed-quote", "this quotation mark is never closed", 'add " at the end of the phrase')
    return re.sub(r'\\(["\\])', r"\1", text[1:-1])


def _check_quotes(text: str) -> None:
    for offset, character in enumerate(text):
        if character in _CURLY_QUOTES or (character in "‘'" and offset == 0):
            plain = text.strip(_CURLY_QUOTES + "‘’'")
            raise Fault("curly-quote", f"{character} is not a quotation mark here", f'write "{plain}"', offset)


def _check_bare(text: str) -> None:
    if text.isalnum():
        return
    _check_quotes(text)
    for word in re.finditer(r"\S+", text):
        inner = range(word.end() - len(word.group().lstrip("-'’.")), word.start() + len(word.group().rstrip("-'’.")))
        for offset in range(*word.span()):
            character = text[offset]
            is_inner = offset in inner and (character in "-'’." or is_invisible(character))
            if is_word_character(character) or character in "*?" or is_inner:
                continue
            shown = character if character.isprintable() else unicodedata.name(character, ascii(character))
            if character == "#":
                fix = f"write `{text}`, in backticks; or put a space before a comment"
            elif character in "+-" and offset == word.start():
                fix = "write ¬term to exclude a term; a cue is a weight and one term, such as +0.5 wheat"
            elif character == "+":
                fix = f"write `{text}`, in backticks"
            elif character == "/" and (name := text[word.start() : offset].lower()) in SIGNATURES:
                fix = f"write it like {SIGNATURES[name].example}"
            else:
                fix = f'write "{text}" for these words in a row, or `{text}` to match the symbol too'
            raise Fault("symbol", f"{shown} is not allowed in a term", fix, offset)
