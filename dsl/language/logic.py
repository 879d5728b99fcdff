"""What follows from a rule by its form alone. A yes is always right; a no may only mean that it is hard to see."""

from collections.abc import Mapping

from .syntax import And, Call, Expression, Not, Or, Term, joined, operands_of


def relaxed(expression: Expression) -> Expression | None:
    """A rule of plain terms, without negation, that holds wherever this does. None if that may be anywhere."""
    if isinstance(expression, Term):
        return Term(expression.words)
    if isinstance(expression, Not):
        return None
    name = expression.name if isinstance(expression, Call) else ""
    parts = list(map(relaxed, operands_of(expression)[: 1 if name == "outside" else None]))
    known = [part for part in parts if part is not None]
    if isinstance(expression, Or) or name == "atleast":
        return joined(Or, known) if len(known) == len(parts) else None
    return joined(And, known) if known else None


class Logic:
    def __init__(self, stems: Mapping[str, str]) -> None:
        self._stems = stems

    def implies(self, rule: Expression, other: Expression) -> bool:
        """Whether `other` fires wherever `rule` does."""
        if rule == other:
            return True
        if isinstance(other, And):
            return all(self.implies(rule, each) for each in other.operands)
        if isinstance(rule, Or):
            listed = set(other.operands) if isinstance(other, Or) else ()
            return all(each in listed or self.implies(each, other) for each in rule.operands)
        if isinstance(rule, And):
            # Trying both sides at every level would take exponential time, so `rule` is only opened last.
            alternatives = other.operands if isinstance(other, Or) else ()
            if any(self.implies(each, other) for each in rule.operands):
                return True
            return any(isinstance(each, And) and _is_flat(each) and self.implies(rule, each) for each in alternatives)
        if isinstance(other, Or):
            return any(self.implies(rule, each) for each in other.operands)
        if isinstance(rule, Not) and isinstance(other, Not):
            return self.implies(other.operand, rule.operand)
        if isinstance(rule, Term) and isinstance(other, Term):
            return self._holds(rule, other)
        weaker = relaxed(rule) if isinstance(rule, Call) else None
        return weaker is not None and self.implies(weaker, other)

    def is_impossible(self, rule: Expression) -> bool:
        if isinstance(rule, Or):
            return all(map(self.is_impossible, rule.operands))
        if isinstance(rule, Call) and rule.name == "outside":
            return rule.operands[0] == rule.operands[1]
        if not isinstance(rule, And):
            return False
        denied = [each.operand for each in rule.operands if isinstance(each, Not)]
        return any(map(self.is_impossible, rule.operands)) or any(self.implies(rule, each) for each in denied)

    def _holds(self, phrase: Term, part: Term) -> bool:
        if part.gaps or part.field not in ("", phrase.field):
            return False
        starts = range(len(phrase.words) - len(part.words) + 1)
        return any(all(map(self._fits, phrase.words[start:], part.words)) for start in starts)

    def _fits(self, word: str, wanted: str) -> bool:
        if self._stems[word] == self._stems[wanted]:
            return True
        # A stem stands for words that no pattern need fit, so only spellings are compared with a prefix.
        is_prefix = wanted.endswith("*") and wanted[:-1].isalnum()
        return is_prefix and (word[0] == "=" or word.endswith("*")) and word.removeprefix("=").startswith(wanted[:-1])


def _is_flat(expression: And) -> bool:
    return not any(isinstance(each, And | Or) for each in expression.operands)


def needs_a_term(rule: Expression, truth: bool = True) -> bool:
    """Whether the rule can have this truth value only if some term is present."""
    if isinstance(rule, Not):
        return needs_a_term(rule.operand, not truth)
    if isinstance(rule, And | Or):
        return (any if isinstance(rule, And) == truth else all)(needs_a_term(each, truth) for each in rule.operands)
    return truth and relaxed(rule) is not None
