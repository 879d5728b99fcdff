"""Writes each category's rules as one query of SAS Content Categorization or of Lucene."""

from collections import defaultdict
from typing import NamedTuple, Protocol

from ..folder.rule_set import RuleSet
from ..language.calls import choices_of
from ..language.syntax import (
    ANY_WORD,
    And,
    Call,
    Expression,
    Not,
    Or,
    Rule,
    Term,
    joined,
    negation,
    operands_of,
    terms_of,
)
from ..text.words import join_words
from ..tools.check import located_rules
from .dialects import Unconvertible


class Exported(NamedTuple):
    queries: dict[str, str]
    losses: list[str]
    """What could not be carried over, as sentences."""


class _Writer(Protocol):
    def __call__(self, expression: Expression, /) -> str: ...


def export_queries(rule_set: RuleSet, target: str, min_confidence: float = 0) -> Exported:
    """A query holds where one of the category's rules fires, and no `never` rule of its own or an ancestor's does."""
    write: _Writer = {"sas": _sas, "lucene": _lucene}[target]
    taxonomy, losses = rule_set.taxonomy, []
    rules: dict[int, list[Rule]] = defaultdict(list)
    unbarred: set[int] = set()
    for located in located_rules(rule_set):
        category = taxonomy.number[located.block.category]
        try:
            if located.rule.expression == ANY_WORD and located.rule.confidence:
                raise Unconvertible("cues to decide on a catch-all")
            write(located.rule.expression)
        except Unconvertible as reason:
            what = "so its category and those below are left out" if located.rule.never else "so the rule is left out"
            losses.append(f"{located}: {target} has no {reason}, {what}.")
            unbarred |= taxonomy.with_descendants(category) if located.rule.never else set()
        else:
            if (located.rule.confidence or 1) >= min_confidence:
                rules[category].append(located.rule)
    queries = {}
    for category in sorted(rules.keys() - unbarred):
        above = (rule for each in sorted(taxonomy.with_ancestors([category])) for rule in rules.get(each, ()))
        barring = [negation(rule.expression) for rule in above if rule.never]
        if alternatives := [rule.expression for rule in rules[category] if not rule.never]:
            body = joined(Or, alternatives)
            text = write(joined(And, [body, *barring]))
            queries[taxonomy.ids[category]] = (
                f"(OR,{text})" if target == "sas" and (barring or not isinstance(body, Or)) else text
            )
    return Exported(queries, losses + _general_losses(rule_set, [rule for each in rules.values() for rule in each]))


def _general_losses(rule_set: RuleSet, rules: list[Rule]) -> list[str]:
    words = {word for rule in rules for term in terms_of(rule.expression) for word in term.words}
    losses = {
        "Confidences are lost: every exported rule is decisive.": any(rule.confidence for rule in rules),
        "Cues are lost.": any(block.cues for block in rule_set.blocks),
        "The scorer is lost.": rule_set.weights,
        "The second level is lost.": rule_set.neighbours,
        f"The {rule_set.settings.decision} decision is lost.": rule_set.settings.decision != "flat",
        "A tag does not bring its ancestors.": any(rule_set.taxonomy.parents),
        "Stemming and word boundaries are left to the target's own analysis.": rule_set.settings.stemming,
        "Exact terms are written like any other.": any(word[0] == "=" for word in words),
    }
    return [loss for loss, applies in losses.items() if applies]


def _plain_text(term: Term) -> str:
    if term.gaps or term.words[0].startswith("=="):
        raise Unconvertible("literal or case-sensitive terms")
    return join_words([word.lstrip("=") for word in term.words])


def _sas(expression: Expression) -> str:
    if isinstance(expression, Term):
        if expression.field:
            raise Unconvertible("fields")
        if "?" in (text := _plain_text(expression)) or "*" in text[:-1]:
            raise Unconvertible("wildcards but a final *")
        return f'"{text}"'
    operands = operands_of(expression)
    if isinstance(expression, Call):
        number, name = expression.number, expression.name
        operands = choices_of(expression) if name == "atleast" else operands
        operators = {
            "near": f"DIST_{number + 1}",
            "before": f"ORDDIST_{number + 1}",
            "sentence": "SENT",
            "outside": "NOTIN",
        }
        operator = (operators | {"times": f"MINOC_{number}", "atleast": f"MIN_{number}"})[name]
    else:
        operator = type(expression).__name__.upper()
    return f"({operator},{','.join(map(_sas, operands))})"


def _lucene(expression: Expression) -> str:
    """Lucene's NOT only takes documents away from others, so a negation by itself starts from all of them."""
    if isinstance(expression, Term):
        text = _plain_text(expression)
        if len(expression.words) > 1 and ("*" in text or "?" in text):
            raise Unconvertible("wildcards in phrases")
        field = expression.field and expression.field.replace("-", "\\-") + ":"
        return f'{field}"{text}"' if len(expression.words) > 1 else field + text
    if isinstance(expression, Call):
        raise Unconvertible(expression.name)
    if isinstance(expression, Or):
        return f"({' OR '.join(map(_lucene, expression.operands))})"
    operands = expression.operands if isinstance(expression, And) else (expression,)
    present = [_lucene(each) for each in operands if not isinstance(each, Not)] or ["*:*"]
    return (
        f"({' AND '.join([*present, *(f'NOT {_lucene(each.operand)}' for each in operands if isinstance(each, Not))])})"
    )
