"""Parses the text of a rule file into blocks."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedToken

from ..errors import Diagnostic, InputError
from .lexemes import Fault, read_category, read_confidence, read_term
from .printer import category_text
from .statements import statements
from .syntax import And, Block, Cue, Expression, Not, Or, Rule, Term

DEEPEST_NESTING = 100
HEAVIEST_CUE = 1e6

_CONFLICT_MARKER = re.compile(r"^(?:<{7}|={7}|>{7}|\|{7})(?: .*)?$", re.MULTILINE)
_CUE = re.compile(r'\s*(\S+)\s+("[^"]*"|.*?)\s*(?:\s#.*)?')


def parse(text: str, file: str) -> list[Block]:
    """Parse text whose lines end in line feeds. Raises InputError with all of its faults."""
    return _File(text, file).blocks()


class _Builder(Transformer[Token, Any]):
    """Builds the syntax tree while lark parses. The tokens have been checked by then."""

    def term(self, tokens: list[Token]) -> Term:
        return read_term(" ".join(tokens))

    def negation(self, children: list[Any]) -> Expression:
        operand = children[-1]
        if len(children) % 2:
            return operand
        return operand.operand if isinstance(operand, Not) else Not(operand)

    def conjunction(self, operands: list[Expression]) -> And:
        return And(tuple(part for each in operands for part in (each.operands if isinstance(each, And) else (each,))))

    def expression(self, operands: list[Expression]) -> Or:
        return Or(tuple(part for each in operands for part in (each.operands if isinstance(each, Or) else (each,))))

    def category(self, children: list[Token]) -> str:
        return read_category(str(children[1]))

    def rule(self, children: list[Any]) -> Expression:
        return children[0]

    def never(self, children: list[Any]) -> Expression:
        return children[1]


@cache
def _lark() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, start="statement", parser="lalr", lexer="basic", transformer=_Builder(), postlex=_KeepLines())


class _KeepLines:
    """Tells lark to keep NEWLINE, which only `statements` reads."""

    always_accept = ("NEWLINE",)

    def process(self, stream: Any) -> Any:
        return stream


class _File:
    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self.lines = text.split("\n")
        self.faults: list[Diagnostic] = []
        for marker in _CONFLICT_MARKER.finditer(text):
            if marker.group().startswith("<") or not self.faults:
                fault = Fault("merge-conflict", "a merge conflict is unresolved", "keep one side; delete the markers")
                self.report(fault, text.count("\n", 0, marker.start()) + 1, 1)
        self.text = _CONFLICT_MARKER.sub("", text) + "\n"

    def report(self, fault: Fault, line: int, column: int) -> None:
        source = self.lines[line - 1]
        self.faults.append(
            Diagnostic(fault.code, fault.message, self.file, line, column + fault.offset, fault.fix, source)
        )

    def report_at(self, token: Token, fault: Fault) -> None:
        self.report(fault, token.line or 1, token.column or 1)

    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        for statement in statements(_lark().lex(self.text)):
            first = statement[0]
            if not blocks and first.type != "CATEGORY":
                fault = Fault("no-category", "this belongs to no category", "put `category NAME` above it")
                self.report_at(first, fault)
                blocks.append(Block(""))
            value = self.parse(statement)
            if first.type == "CATEGORY":
                blocks.append(Block(value, self.file, first.line or 1))
            elif first.type == "CUES":
                blocks[-1].cues += self.cues(first)
            elif value:
                blocks[-1].rules.append(self.rule(value, statement))
        if self.faults:
            raise InputError(*sorted(self.faults, key=lambda fault: (fault.line, fault.column)))
        return blocks

    def parse(self, statement: list[Token]) -> Any:
        """The statement's value, or None after reporting its faults."""
        if not self.tokens_are_sound(statement):
            return None
        parser = _lark().parse_interactive()
        fed = 0
        try:
            for token in statement:
                parser.feed_token(token)
                fed += 1
            return parser.feed_eof()
        except UnexpectedToken:
            self.report_at(*_misplaced(statement, fed))
            return None

    def tokens_are_sound(self, statement: list[Token]) -> bool:
        if statement[0].type == "CATEGORY":
            return self.category_is_sound(statement)
        faults, depth = len(self.faults), 0
        for i, token in enumerate(statement):
            try:
                if token.type == "QUOTED":
                    read_term(str(token))
                elif token.type == "WORD" and (i == 0 or statement[i - 1].type != "WORD"):
                    self.check_phrase(statement, i)
                elif token.type == "CONFIDENCE":
                    read_confidence(token)
                elif (depth := depth + (token.type == "_OPEN") - (token.type == "_CLOSE")) > DEEPEST_NESTING:
                    message = f"brackets are nested more than {DEEPEST_NESTING} deep"
                    self.report_at(token, Fault("too-deep", message, "split the rule, or remove spare brackets"))
                    break
            except Fault as fault:
                self.report_at(token, fault)
        return len(self.faults) == faults

    def check_phrase(self, statement: list[Token], first: int) -> None:
        end = first + 1
        while end < len(statement) and statement[end].type == "WORD":
            end += 1
        try:
            read_term(" ".join(statement[first:end]))
        except Fault as fault:
            while fault.offset > len(statement[first]):
                fault.offset -= len(statement[first]) + 1
                first += 1
            self.report_at(statement[first], fault)

    def category_is_sound(self, statement: list[Token]) -> bool:
        if len(statement) == 1:
            self.report_at(statement[0], Fault("category-name", "this category has no id", "write category NAME"))
            return False
        try:
            read_category(str(statement[1]))
            if len(statement) > 2:
                whole = category_text(self.written(statement[1:]))
                fix = f"write category {whole} if all of it is the id; a rule goes on its own line"
                raise Fault("category-name", "there is more than an id after `category`", fix)
        except Fault as fault:
            self.report_at(statement[1], fault)
            return False
        return True

    def rule(self, expression: Expression, statement: list[Token]) -> Rule:
        never, line = statement[0].type == "NEVER", statement[0].line or 1
        confidence = read_confidence(statement.pop()) if statement[-1].type == "CONFIDENCE" else None
        return Rule(expression, confidence, never, self.written(statement[never:]), line)

    def written(self, tokens: list[Token]) -> str:
        """The tokens' text on one line, without comments."""
        if tokens[0].line == tokens[-1].line:
            return self.text[tokens[0].start_pos : tokens[-1].end_pos]
        spaced = (token if token.start_pos == last.end_pos else f" {token}" for last, token in pairwise(tokens))
        return tokens[0] + "".join(spaced)

    def cues(self, token: Token) -> list[Cue]:
        cues = []
        for line, text in enumerate(token.split("\n")[:-1], token.line or 1):
            cue = _CUE.fullmatch(text)
            assert cue, "the CUES terminal admits only such lines"
            try:
                if abs(weight := float(cue[1])) > HEAVIEST_CUE:
                    raise Fault("cue-weight", f"a cue weighs at most {HEAVIEST_CUE:,.0f}", "write a rule instead")
                cues.append(Cue(read_term(cue[2]), weight, line))
            except Fault as fault:
                self.report(fault, line, cue.start(2) + 1)
        return cues


def _misplaced(statement: list[Token], at: int) -> tuple[Token, Fault]:
    """Explain why the parser refused token number `at`, or the statement's end."""
    before = statement[at - 1] if at else None
    wants_operand = before is None or before.type in ("_AND", "_OR", "NOT", "_OPEN", "NEVER")
    unclosed: list[Token] = []
    for token in statement[:at]:
        if token.type == "_OPEN":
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
    if wants_operand:
        fix = "add a term" if before else "to continue a rule, end the line above with the operator"
        return token, Fault("missing-term", f"a term must come before {token}", fix)
    if token.type == "CONFIDENCE":
        if statement[0].type == "NEVER":
            return token, Fault("confidence", "a `never` rule has no confidence", f"remove {token}")
        return token, Fault("confidence", "a confidence belongs to a whole rule", "close all brackets before it")
    if before is not None and before.type == "CONFIDENCE":
        return token, Fault("confidence", "a confidence must end its rule", f"move {before} to the end")
    return token, Fault("missing-operator", f"an operator must come before {token}", "put ^ (and) or | (or) here")
