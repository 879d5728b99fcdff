"""Cuts a file's tokens into statements, so that a fault in one does not hide those in others."""

from collections.abc import Iterable, Iterator

from lark import Token

OPENERS = ("_OPEN", "CALL")

_OPERATOR_WORDS = {"and": "_AND", "or": "_OR", "not": "NOT"}
_LINE_KEYWORDS = {"category": "CATEGORY", "never": "NEVER"}
_OPERAND_ENDS = ("WORD", "QUOTED", "LIST", "_CLOSE", "CONFIDENCE")
_OPERAND_STARTS = ("WORD", "QUOTED", "LIST", "FIELD", "NOT", *OPENERS)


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
            yield _finished(statement, depth)
            statement, depth = [], 0
        statement.append(token)
        depth += (token.type in OPENERS) - (token.type == "_CLOSE")
        starts_line = token.type == "CUES"
    if statement:
        yield _finished(statement, depth)


def _goes_on(statement: list[Token], depth: int, token: Token) -> bool:
    """Whether the line that starts with `token` continues the statement."""
    first, last = statement[0].type, statement[-1].type
    if token.type in ("CATEGORY", "NEVER", "CUES", "DEFINE", "MANUAL") or first == "CATEGORY":
        return False
    if depth <= 0:
        return last in ("_AND", "NOT", "DEFINE") or (first, last) == ("DEFINE", "_OR")
    # Two operands in a row can only mean that the bracket was left open by mistake.
    return last not in _OPERAND_ENDS or token.type not in _OPERAND_STARTS or last == token.type == "WORD"


def _finished(statement: list[Token], depth: int) -> list[Token]:
    if depth == 0 and len(statement) > 1 and statement[-1].type == "_OR":
        statement.pop()
    first = statement[0]
    if first.type == "WORD" and len(statement) > 1:
        word, second, third = first.lower(), statement[1], statement[2].type if len(statement) > 2 else ""
        if word == "test" and (third if second.type == "NOT" else second.type) in ("QUOTED", "FIELD"):
            first.type = "TEST"
        elif word == "reject" and second.lower() == "cue" and third == "QUOTED":
            first.type, second.type = "REJECT", "CUE"
        elif word == "reject" and second.type in ("QUOTED", "FIELD", "LIST", *OPENERS):
            first.type = "REJECT"
    return statement
