"""Cuts a file's tokens into statements, so that a fault in one does not hide those in others."""

from collections.abc import Iterable, Iterator

from lark import Token

_OPERATOR_WORDS = {"and": "_AND", "or": "_OR", "not": "NOT"}
_LINE_KEYWORDS = {"category": "CATEGORY", "never": "NEVER"}
_TERMS = ("WORD", "QUOTED")
_OPERAND_ENDS = (*_TERMS, "_CLOSE", "CONFIDENCE")
_OPERAND_STARTS = (*_TERMS, "_OPEN", "NOT")


def statements(tokens: Iterable[Token]) -> Iterator[list[Token]]:
    statement: list[Token] = []
    depth = 0
    starts_line = True
    for token in tokens:
        if token.type == "NEWLINE":
            starts_line = True
            continue
        if token.type == "WORD":
            word = token.lower()
            if starts_line and word in _LINE_KEYWORDS:
                token.type = _LINE_KEYWORDS[word]
            elif word in _OPERATOR_WORDS and (starts_line or statement[0].type != "CATEGORY"):
                token.type = _OPERATOR_WORDS[word]
        if starts_line and statement and not _goes_on(statement, depth, token):
            yield _without_separator(statement, depth)
            statement, depth = [], 0
        statement.append(token)
        depth += (token.type == "_OPEN") - (token.type == "_CLOSE")
        starts_line = token.type == "CUES"
    if statement:
        yield _without_separator(statement, depth)


def _goes_on(statement: list[Token], depth: int, token: Token) -> bool:
    """Whether the line that starts with `token` continues the statement."""
    last = statement[-1].type
    if token.type in ("CATEGORY", "NEVER", "CUES") or statement[0].type == "CATEGORY":
        return False
    if depth <= 0:
        return last in ("_AND", "NOT")
    # Two operands in a row can only mean that the bracket was left open by mistake.
    return last not in _OPERAND_ENDS or token.type not in _OPERAND_STARTS or last == token.type == "WORD"


def _without_separator(statement: list[Token], depth: int) -> list[Token]:
    return statement[:-1] if depth == 0 and len(statement) > 1 and statement[-1].type == "_OR" else statement
