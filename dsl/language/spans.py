"""Where each part of an expression is written, for editors that point at a term or follow a list's name."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Tree

from .parser import Builder, Extent, Statement, new_lark, term_tokens, tokens_of
from .syntax import Expression


class Span(NamedTuple):
    """An expression as it was written, without the brackets around it, and the expressions within it."""

    expression: Expression
    extent: Extent
    operands: tuple["Span", ...]

    def walk(self) -> Iterator["Span"]:
        """This span and all within it, each before its operands."""
        yield self
        for operand in self.operands:
            yield from operand.walk()


def spans_of(statement: Statement, lines: list[str], language: str) -> Span | None:
    """The span of a statement's expression, if it has one. `lines` are those of its whole file."""
    if statement.kind not in ("rule", "reject", "ban", "list"):
        return None
    first = statement.extent.line - 1
    parser = _tree_lark().parse_interactive()
    for token in term_tokens(tokens_of(lines[first : statement.extent.last_line]), language):
        parser.feed_token(token)
    return _span(next(each for each in parser.feed_eof().children if isinstance(each, Tree)), first)


def _span(tree: Tree[Any], lines_before: int) -> Span:
    children = [_span(each, lines_before) if isinstance(each, Tree) else each for each in tree.children]
    expression = getattr(Builder(), tree.data)(
        [each.expression if isinstance(each, Span) else each for each in children]
    )
    at = tree.meta
    extent = Extent(at.line + lines_before, at.column, at.end_line + lines_before, at.end_column)
    return Span(expression, extent, tuple(each for each in children if isinstance(each, Span)))


@cache
def _tree_lark() -> Lark:
    return new_lark(propagate_positions=True)
