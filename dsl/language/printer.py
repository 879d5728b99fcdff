"""Writes rules as text that parses back to the same rules."""

import re

from ..text.words import is_word_character, join_words
from .syntax import And, Cue, Expression, Not, Or, Rule, Term

KEYWORDS = frozenset({"and", "or", "not", "never", "category"})


def category_text(category: str) -> str:
    if is_bare_category(category) and category.casefold() not in KEYWORDS:
        return category
    return '"' + re.sub(r'(["\\])', r"\\\1", category) + '"'


def is_bare_category(category: str) -> bool:
    return all(character in "-_" or is_word_character(character) for character in category)


def term_text(term: Term) -> str:
    text = join_words(term.words)
    return f'"{text}"' if " " in text or text in KEYWORDS else text


def expression_text(expression: Expression) -> str:
    """The expression in the paper's notation, in brackets."""
    text = _operand_text(expression)
    return text if isinstance(expression, And | Or) else f"({text})"


def _operand_text(expression: Expression) -> str:
    match expression:
        case Term():
            return term_text(expression)
        case Not(operand):
            return "¬" + _operand_text(operand)
        case And(operands):
            return f"({' ^ '.join(map(_operand_text, operands))})"
        case Or(operands):
            return f"({' | '.join(map(_operand_text, operands))})"


def rule_text(rule: Rule) -> str:
    text = expression_text(rule.expression)
    if rule.never:
        return f"never {text}"
    return text if rule.confidence is None else f"{text} @{rule.confidence:g}"


def cue_text(cue: Cue) -> str:
    return f"{cue.weight:+.2f} {term_text(cue.term)}"
