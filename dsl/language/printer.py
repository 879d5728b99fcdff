"""Writes rules as text that parses back to the same rules."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..text.characters import is_word_character, stands_alone
from ..text.words import BREAK, join_words
from .calls import SIGNATURES
from .syntax import And, Call, Expression, ListName, Not, Or, Rule, Term, operands_of, parts_of

KEYWORDS = frozenset({"and", "or", "not", "never", "category"})


class Notation(NamedTuple):
    not_: str
    and_: str


NOTATIONS = {"paper": Notation("¬", "^"), "ascii": Notation("~", "&")}
_PAPER = NOTATIONS["paper"]
_NEEDS_QUOTES = re.compile(f"[ ,٫٬{BREAK}]")


def category_text(category: str) -> str:
    return category if is_bare_category(category) and category.casefold() not in KEYWORDS else quoted(category)


def quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def is_bare_category(category: str) -> bool:
    return all(character in "-_" or is_word_character(character) for character in category)


@lru_cache(maxsize=1 << 16)
def term_text(term: Term) -> str:
    """A term as it is written in a rule, without its field."""
    words = [word.lstrip("=") for word in term.words]
    prefix = "=" * max(len(marked) - len(word) for marked, word in zip(term.words, words, strict=True))
    if term.gaps:
        later = zip(term.gaps[1:], words[1:], strict=False)
        gaps = [term.gaps[0], *(gap or ("" if stands_alone(word[0]) else " ") for gap, word in later)]
        text = "".join(gap + word.replace(BREAK, "") for gap, word in zip(gaps, words, strict=True)) + term.gaps[-1]
        return f"{'==' * (prefix == '==')}`{text}`"
    text = join_words(words) if prefix != "==" else " ".join(words)
    return f'{prefix}"{text}"' if _NEEDS_QUOTES.search(text) or text in KEYWORDS else prefix + text


def expression_text(expression: Expression, notation: Notation = _PAPER) -> str:
    """An expression as it is written in a rule, always in brackets."""
    text = operand_text(expression, notation)
    return text if text[0] == "(" else f"({text})"


def operand_text(expression: Expression, notation: Notation = _PAPER, field: str = "") -> str:
    """An expression, in brackets only if it needs them. `field` is one that has been written around it."""
    if not field and not isinstance(expression, Not) and (shared := _shared_field(expression)):
        return f"{shared}:{operand_text(expression, notation, shared)}"
    parts = [operand_text(operand, notation, field) for operand in operands_of(expression)]
    match expression:
        case Term():
            return term_text(expression)
        case ListName(name):
            return f"${name}"
        case Not():
            return notation.not_ + parts[0]
        case And():
            return f"({f' {notation.and_} '.join(parts)})"
        case Or():
            return f"({' | '.join(parts)})"
        case Call(name, number):
            bare = (part[1:-1] if part[0] == "(" else part for part in parts)
            return f"{name}{'' if SIGNATURES[name].least_number is None else f'/{number}'}({', '.join(bare)})"


def _shared_field(expression: Expression) -> str:
    fields = (part.field for part in parts_of(expression) if isinstance(part, Term | ListName))
    first = next(fields)
    return first if first and all(field == first for field in fields) else ""


def rule_text(rule: Rule, notation: Notation = _PAPER) -> str:
    text = expression_text(rule.expression, notation)
    if rule.never:
        return f"never {text}"
    return text if rule.confidence is None else f"{text} @{rule.confidence:g}"
