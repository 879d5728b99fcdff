"""Converts one query of Scopus, Web of Science or IPTC EXTRA into an expression."""

import re
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken

from ..language.canonical import Forms
from ..language.lexemes import LONGEST_PHRASE, SIGN_OF_A_NAME, make_term
from ..language.logic import Logic
from ..language.parser import DEEPEST_NESTING
from ..language.syntax import And, Call, Expression, Or, Term, in_field, joined, negation, operands_of, with_operands
from ..text.analysis import Analysis
from ..text.fields import TEXT_FIELD

_FIELDS = {
    **dict.fromkeys(["title-abs-key", "all", "ts", "text_content"], ("",)),
    **dict.fromkeys(["title", "ti"], ("title",)),
    **dict.fromkeys(["abs", "ab", "body"], (TEXT_FIELD,)),
    **dict.fromkeys(["key", "authkey", "ak"], ("keywords",)),
    **dict.fromkeys(["srctitle", "so"], ("source",)),
    "title-abs": ("title", TEXT_FIELD),
    "subtitle": ("subtitle",),
}
_MOST_OPTIONAL_LETTERS = 5
_EXTRA_COMMENT = re.compile(r'("[^"]*")|//.*?//', re.DOTALL)
_PROXIMITY = re.compile(r"prox/unit=(word|sentence)/distance(<=|<|=|>)([0-9]{1,4})(/ordered)?")
_COUNT = re.compile(r"or/(count|countunique)(>=|>)([0-9]{1,4})")


class Unconvertible(Exception):
    """Says why a query has no faithful rule."""


def convert(query: str, dialect: str, precedence: str | None = None) -> Expression:
    """Without a `precedence`, a query of Scopus must mean the same in both its orders."""
    if dialect == "extra":
        query = _EXTRA_COMMENT.sub(lambda found: found[1] or re.sub(".", " ", found[0]), query)
    if dialect != "scopus":
        return _parsed(query, dialect)
    if precedence:
        return _parsed(query, precedence.replace("-", "_"))
    first, second = _parsed(query, "or_first"), _parsed(query, "and_first")
    implies = Logic(Forms(Analysis())).implies
    if first != second and not (implies(first, second) and implies(second, first)):
        raise Unconvertible("its meaning depends on the order of its operators; add brackets, or give --precedence")
    return first


def _parsed(query: str, dialect: str) -> Expression:
    depth = 0
    for bracket in re.findall(r"[()]", re.sub(r'"[^"]*"', "", query)):
        if (depth := depth + (1 if bracket == "(" else -1)) > DEEPEST_NESTING:
            raise Unconvertible(f"its brackets are nested more than {DEEPEST_NESTING} deep")
    if query.count('"') % 2 and dialect != "extra":
        raise Unconvertible("a quotation mark is never closed")
    try:
        return _parser().parse(query, start=dialect)  # pyright: ignore[reportReturnType]
    except UnexpectedInput as error:
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            raise Unconvertible("it ends too soon") from None
        excerpt = " ".join(query[error.pos_in_stream or 0 :][:30].split())
        raise Unconvertible(f"it is malformed at line {error.line}, column {error.column}: {excerpt}") from None


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("dialects.lark").read_text(encoding="utf-8")
    return Lark(grammar, start=["or_first", "and_first", "wos", "extra"], parser="lalr", transformer=_Builder())


class _Builder(Transformer[Token, Expression]):
    def all_of(self, operands: list[Expression]) -> Expression:
        return joined(And, operands)

    def any_of(self, operands: list[Expression]) -> Expression:
        return joined(Or, operands)

    def but_not(self, operands: list[Expression]) -> Expression:
        return joined(And, [operands[0], *map(negation, operands[1:])])

    def near(self, children: list[Any]) -> Expression:
        if len(children) > DEEPEST_NESTING:
            raise Unconvertible("it chains too many proximity operators")
        result = children[0]
        for operator, operand in zip(children[1::2], children[2::2], strict=True):
            name, distance = "before" if operator.type == "PRE" else "near", int(operator.partition("/")[2] or 15)
            result = Call(name, distance, (result, operand))
        return result

    def stemmed(self, tokens: list[Token]) -> Expression:
        return _phrase(tokens[0], 0)

    def exact(self, tokens: list[Token]) -> Expression:
        return _phrase(tokens[0], 1)

    def literal(self, tokens: list[Token]) -> Expression:
        return _term(tokens[0][1:-1], 1, literal=True)

    def field(self, children: list[Any]) -> Expression:
        return _in_fields(children[0][:-1].strip(), children[1])

    def search(self, tokens: list[Any]) -> Expression:
        index, relation, text = tokens[0] or "text_content", tokens[1] or "=", tokens[2][1:-1]
        relation, *modifiers = relation.split("/")
        if relation not in ("=", "adj", "any", "all") or modifiers not in ([], ["stemming"], ["literal"]):
            raise Unconvertible(f"{tokens[1]} has no counterpart")
        pieces = [text] if relation == "adj" else text.split() or [text]
        if modifiers == ["literal"]:
            literals = [not re.fullmatch(r"[\w\s*?]*", piece) for piece in pieces]
            terms: list[Expression] = [
                _term(piece, 2, literal=each) for piece, each in zip(pieces, literals, strict=True)
            ]
        else:
            terms = [_term(piece, 0 if modifiers else 1) for piece in pieces]
        return _in_fields(index, joined(Or if relation == "any" else And, terms))

    def clause(self, children: list[Any]) -> Expression:
        operator, *operands = children
        if operator in ("and", "or", "not"):
            combined = joined(And if operator == "and" else Or, operands)
            return negation(combined) if operator == "not" else combined
        if count := _COUNT.fullmatch(operator):
            number, choices = max(1, int(count[3]) + (count[2] == ">")), joined(Or, operands)
            if count[1] == "count":
                return Call("times", number, (choices,))
            operands = operands_of(choices) if isinstance(choices, Or) else [choices]
            return Call("atleast", number, tuple(dict.fromkeys(operands)))
        if proximity := _PROXIMITY.fullmatch(operator):
            unit, comparison, distance, is_ordered = proximity.groups()
            if unit == "sentence" and (comparison, distance) in (("=", "1"), ("<=", "1")) and not is_ordered:
                return Call("sentence", 0, tuple(operands))
            if unit == "word" and (comparison, distance) == (">", "0") and not is_ordered:
                return Call("outside", 0, tuple(operands))
            if unit == "word" and comparison[0] == "<" and (comparison, distance) != ("<", "0"):
                return Call("before" if is_ordered else "near", int(distance) - (comparison == "<"), tuple(operands))
        raise Unconvertible(f"{operator} has no counterpart")


def _in_fields(name: str, expression: Expression) -> Expression:
    if name.lower() not in _FIELDS:
        raise Unconvertible(f"the field {name} has no counterpart")
    return _spread(expression, _FIELDS[name.lower()])


def _spread(expression: Expression, fields: tuple[str, ...]) -> Expression:
    """Each term may be in any of the fields."""
    if len(fields) == 1:
        return in_field(expression, fields[0])
    if isinstance(expression, Term):
        return joined(Or, [in_field(expression, field) for field in fields])
    return with_operands(expression, [_spread(operand, fields) for operand in operands_of(expression)])


def _phrase(token: str, marks: int) -> Expression:
    """`$` stands for one letter or none."""
    first, *rest = token.strip('"“”').split("$")
    if len(rest) > _MOST_OPTIONAL_LETTERS:
        raise Unconvertible(f"{token} has more than {_MOST_OPTIONAL_LETTERS} of $")
    texts = (first + "".join(map(str.__add__, letters, rest)) for letters in product(("", "?"), repeat=len(rest)))
    return joined(Or, list(dict.fromkeys(_term(text, 1 if rest else marks) for text in texts)))


def _term(text: str, marks: int, literal: bool = False) -> Term:
    if not literal and SIGN_OF_A_NAME.search(text):  # C++ must not become c
        if "*" in text or "?" in text:
            raise Unconvertible(f'"{text}" has both a symbol and a wildcard')
        marks, literal = max(marks, 1), True
    term = make_term(text, marks, literal)
    if not 0 < len(term.words) <= LONGEST_PHRASE or "`" in text:
        raise Unconvertible(f'"{text}" is no term: one has 1 to {LONGEST_PHRASE} words')
    return term
