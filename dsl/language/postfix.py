"""Expressions as generated files store them: as flat JSON, since JSON libraries limit nesting, or as a table's cell."""

from functools import lru_cache
from typing import Any

from ..text.words import split_term
from .syntax import And, Call, Expression, ListName, Not, Or, Rule, Term, joined, operands_of

_NAMES: dict[type, str] = {And: "and", Or: "or", Not: "not"}
_JOINERS = {"and": And, "or": Or}


def postfix(expression: Expression, steps: list[Any]) -> list[Any]:
    """Adds to `steps`. An operator follows its operands, and says how many they are."""
    if isinstance(expression, Term):
        words = " ".join(expression.words)
        steps.append(["term", words, *expression[1:]] if expression.field or expression.gaps else words)
    elif isinstance(expression, ListName):
        steps.append(["list", expression.name, expression.field])
    else:
        operands = operands_of(expression)
        for operand in operands:
            postfix(operand, steps)
        call = isinstance(expression, Call) and (expression.name, expression.number)
        name, number = call or (_NAMES[type(expression)], 0)
        steps.append([name, len(operands), number])
    return steps


def expression_of(steps: list[Any]) -> Expression:
    stack: list[Expression] = []
    for step in steps:
        if isinstance(step, str) or step[0] == "term":
            stack.append(term_of(step))
        elif step[0] == "list":
            stack.append(ListName(*step[1:]))
        else:
            name, count, number = step
            operands, kind = tuple(stack[-count:]), _JOINERS.get(name)
            whole = kind(operands) if kind else Not(*operands) if name == "not" else Call(name, number, operands)
            stack[-count:] = [whole]
    (expression,) = stack
    return expression


def rule_row(rule: Rule) -> list[Any]:
    return [postfix(rule.expression, []), *rule[1:]]


def rule_of(row: list[Any]) -> Rule:
    return Rule(expression_of(row[0]), *row[1:])


def term_of(step: str | list[Any]) -> Term:
    return plain_term(step) if isinstance(step, str) else Term(tuple(step[1].split(" ")), step[2], tuple(step[3]))


@lru_cache(maxsize=1 << 16)
def plain_term(words: str) -> Term:
    return Term(tuple(words.split(" ")))


@lru_cache(maxsize=1 << 16)
def stored_term(words: str) -> Term:
    """The term for words that were stored with spaces between them, perhaps by a release that cut words otherwise."""
    if words.endswith("`"):
        term = stored_term(bare := words[:-1].rstrip("+#"))
        return term._replace(gaps=("",) * len(term.words) + (words[len(bare) : -1],))
    marks = "=" * words.count("=", 0, 2)
    found = split_term(words.replace("=", ""), keep_case=marks == "==")
    return Term(tuple(marks + word for word in found)) if found else plain_term(words)


def term_cell(term: Term) -> str:
    """A learned term as `stored_term` reads it. A literal ends in its symbols and a backtick."""
    return " ".join(term.words) + "".join(term.gaps) + "`" * bool(term.gaps)


def conjunction_cell(expression: Expression) -> str | None:
    """A learned rule's words, with & between its terms and ~ before an absent one. None for any other kind of rule."""
    cells = []
    for literal in operands_of(expression) if isinstance(expression, And) else [expression]:
        term = literal.operand if isinstance(literal, Not) else literal
        if not isinstance(term, Term) or term.field or any(term.gaps[:-1]) or "".join(term.gaps).strip("+#"):
            return None
        cells.append("~" * (term is not literal) + term_cell(term))
    return "&".join(cells)


def conjunction_of(cell: str) -> Expression:
    """The rule that `conjunction_cell` wrote."""
    terms = cell.split("&")
    return joined(And, [Not(stored_term(each[1:])) if each[0] == "~" else stored_term(each) for each in terms])
