"""The form in which two spellings of a rule are equal: stems, unordered."""

from collections.abc import Iterable, Mapping

from ..text.analysis import Analysis
from ..text.words import is_pattern
from .syntax import And, Expression, Not, Or, Term


def stems_of(terms: Iterable[Term], analysis: Analysis) -> dict[str, str]:
    """The stem of each word of the terms. A wildcard pattern is its own stem."""
    words = dict.fromkeys(word for term in terms for word in term.words)
    plain = [word for word in words if not is_pattern(word)]
    return {word: word for word in words} | dict(zip(plain, analysis.stems(plain), strict=True))


def canonical(expression: Expression, stems: Mapping[str, str]) -> str:
    match expression:
        case Term(words):
            return " ".join([stems[word] for word in words])
        case Not(operand):
            return "~" + canonical(operand, stems)
        case And(operands) | Or(operands):
            parts = sorted({canonical(operand, stems) for operand in operands})
            return parts[0] if len(parts) == 1 else f"({('&' if type(expression) is And else '|').join(parts)})"
