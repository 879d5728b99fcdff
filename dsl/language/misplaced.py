"""Turns the parser's refusal of a token into plain words."""

from lark import Token

from .lexemes import Fault
from .statements import OPENERS

_BEFORE_AN_OPERAND = ("_AND", "_OR", "NOT", "NEVER", "REJECT", "DEFINE", "RANK", "FIELD", "_COMMA", *OPENERS)


def misplaced(statement: list[Token], at: int) -> tuple[Token, Fault]:
    """Why the parser refused token number `at`, or the statement's end."""
    if statement[0].type == "TEST":
        fix = 'write test "a text", test not "a text", or test title:"a title" "a text"'
        return statement[min(at, len(statement) - 1)], Fault("test", "a test holds only quoted texts", fix)
    if manual := next((token for token in statement if token.type == "MANUAL"), None):
        return manual, Fault("manual", f"{manual} is about the whole category", "put it on a line of its own")
    before = statement[at - 1] if at else None
    unclosed: list[Token] = []
    for token in statement[:at]:
        if token.type in OPENERS:
            unclosed.append(token)
        elif token.type == "_CLOSE":
            unclosed.pop()
    if at == len(statement):
        if unclosed:
            return unclosed[-1], Fault("unclosed-bracket", "this bracket is never closed", "add ) where it should end")
        return statement[-1], Fault("missing-term", f"a term must follow {before}", "add a term, or remove this")
    token = statement[at]
    if token.type == "_CLOSE" and not unclosed:
        return token, Fault("unopened-bracket", "this bracket closes nothing", "remove it, or add ( before it")
    if token.type == "DEFINE":
        return token, Fault("list", "a list is defined on a line of its own", "move it there")
    if before is None or before.type in _BEFORE_AN_OPERAND:
        fix = "add a term" if before else "to continue a rule, end the line above with the operator"
        return token, Fault("missing-term", f"a term must come before {token}", fix)
    if token.type == "CONFIDENCE":
        if statement[0].type in ("NEVER", "REJECT", "DEFINE"):
            return token, Fault("confidence", f"`{statement[0]}` takes no confidence", f"remove {token}")
        return token, Fault("confidence", "a confidence belongs to a whole rule", "close all brackets before it")
    if before.type == "CONFIDENCE":
        return token, Fault("confidence", "a confidence must end its rule", f"move {before} to the end")
    if token.type == "_COMMA":
        return token, Fault("symbol", "a comma only separates what near(…) and its kin take", "write | or ^ instead")
    return token, Fault("missing-operator", f"an operator must come before {token}", "put ^ (and) or | (or) here")
