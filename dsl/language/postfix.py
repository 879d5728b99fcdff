"""Expressions as JSON. The list is flat, since JSON libraries limit nesting."""

from functools import lru_cache
from typing import Any

from ..text.words import split_term
from .syntax import And, Call, Expression, ListName, Not, Or, Term, operands_of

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
        if isinstance(step, str):
            stack.append(plain_term(step))
        elif step[0] == "term":
            stack.append(Term(tuple(step[1].split(" ")), step[2], tuple(step[3])))
        elif step[0] == "list":
            stack.append(ListName(*step[1:]))
        else:
            name, count, number = step
            operands, kind = tuple(stack[-count:]), _JOINERS.get(name)
            stack[-count:] = [
                kind(operands) if kind else Not(*operands) if name == "not" else Call(name, number, operands)
            ]
    (expression,) = stack
    return expression


@lru_cache(maxsize=1 << 16)
def plain_term(words: str) -> Term:
    return Term(tuple(words.split(" ")))


@lru_cache(maxsize=1 << 16)
def stored_term(words: str) -> Term:
    """The term for words that were stored with spaces between them, perhaps by a release that cut words otherwise."""
    marks = "=" * words.count("=", 0, 2)
    found = split_term(words.replace("=", ""), keep_case=marks == "==")
    return Term(tuple(marks + word for word in found)) if found else plain_term(words)
