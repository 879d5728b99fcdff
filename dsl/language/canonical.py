"""The form in which two spellings of a rule are equal: stems, unordered."""

from collections.abc import Iterable, Mapping

from ..text.analysis import Analysis
from .calls import choices_of
from .syntax import And, Call, Expression, ListName, Not, Or, Term


def canonical(expression: Expression, stems: Mapping[str, str]) -> str:
    match expression:
        case Term(words, field, gaps):
            text = " ".join([stems[word] for word in words])
            return f"{field}:{text}{list(gaps) or ''}" if field or gaps else text
        case Not(operand):
            return "~" + canonical(operand, stems)
        case And(operands) | Or(operands):
            parts = sorted({canonical(operand, stems) for operand in operands})
            return parts[0] if len(parts) == 1 else f"({('&' if type(expression) is And else '|').join(parts)})"
        case Call(name, number, operands):
            parts = [canonical(each, stems) for each in (choices_of(expression) if name == "atleast" else operands)]
            return f"{name}/{number}({','.join(parts if name in ('before', 'outside') else sorted(parts))})"
        case ListName(name, field):
            return f"{field}:${name}"


class Forms(dict[str, str]):
    """The stems of words, worked out as they are asked for."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis

    def __missing__(self, word: str) -> str:
        self[word] = self._analysis.term_forms([word])[0]
        return self[word]

    def add(self, terms: Iterable[Term]) -> None:
        """Work those of many terms out at once, which is quicker."""
        words = [word for word in {word for term in terms for word in term.words} if word not in self]
        self.update(zip(words, self._analysis.term_forms(words), strict=True))

    def of(self, expression: Expression) -> str:
        return canonical(expression, self)
