"""Parses the text of a rule file into statements."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedToken

from ..errors import Diagnostic, InputError
from ..text.fields import TEXT_FIELD
from ..text.words import with_own_case
from .lexemes import Fault, read_call, read_category, read_confidence, read_sample, read_term
from .misplaced import misplaced
from .printer import category_text
from .statements import OPENERS, statements
from .syntax import (
    And,
    Block,
    Call,
    Cue,
    Definition,
    Example,
    Expression,
    ListName,
    Or,
    Rule,
    Term,
    in_field,
    joined,
    negation,
)

DEEPEST_NESTING = 100
HEAVIEST_CUE = 1e6

_CONFLICT_MARKER = re.compile(r"^(?:<{7}|={7}|>{7}|\|{7})(?: .*)?$", re.MULTILINE)
_BLOCK_FIELDS = {"rule": "rules", "reject": "rejections", "test": "examples"}
_CUE = re.compile(r'\s*(\S+)\s+("[^"]*"|`[^`]*`|\("[^"]*"\)|.*?)\s*(?:\s#.*)?')


class Extent(NamedTuple):
    """Where a statement starts and ends. Lines and columns count from 1."""

    line: int
    column: int
    last_line: int
    end_column: int


class Statement(NamedTuple):
    kind: str
    """category, rule, cues, reject, ban, test, list or manual."""
    value: Any
    """By its kind: an id, a Rule, a list of Cues, a Rule, a Term, an Example, a Definition or True."""
    extent: Extent


class Parsed(NamedTuple):
    statements: list[Statement]
    """The statements that are sound, and whose `category` line is sound too."""
    faults: list[Diagnostic]


def parse_leniently(text: str, file: str, language: str) -> Parsed:
    """Parse text whose lines end in line feeds. A fault in one statement costs no other."""
    return _File(text, file, language).statements()


def parse(text: str, file: str, language: str = "english") -> list[Statement]:
    """The statements of a text. Raises InputError with all of its faults."""
    parsed = parse_leniently(text, file, language)
    if parsed.faults:
        raise InputError(*parsed.faults)
    return parsed.statements


def _term_tokens(statement: list[Token], language: str) -> Iterator[Token]:
    """A statement's tokens, with its terms in the letter case of the language."""
    keeps_case, before = True, ""
    for token in statement:
        if before != "WORD" or token.type != "WORD":
            is_term = token.type in ("WORD", "QUOTED") and statement[0].type not in ("CATEGORY", "TEST")
            keeps_case = not is_term or token.startswith("==")
        before, lowered = token.type, token if keeps_case else with_own_case(token, language)
        yield token if lowered is token else token.update(value=lowered)


def tokens_of(lines: list[str]) -> list[Token]:
    """The tokens of the lines of one sound statement."""
    return next(statements(_lark().lex("\n".join(lines) + "\n")))


def blocks_of(parsed: list[Statement], file: str) -> tuple[list[Block], list[Definition]]:
    blocks: list[Block] = []
    definitions: list[Definition] = []
    for kind, value, extent in parsed:
        if kind == "category":
            blocks.append(Block(value, file, extent.line))
        elif kind == "list":
            definitions.append(value._replace(file=file))
        elif kind == "cues":
            blocks[-1].cues += value
        elif kind == "manual":
            blocks[-1].is_manual = True
        elif kind in _BLOCK_FIELDS:
            getattr(blocks[-1], _BLOCK_FIELDS[kind]).append(value)
    return blocks, definitions


class _Builder(Transformer[Token, Any]):
    """Builds the syntax tree while lark parses. The tokens have been checked by then."""

    def term(self, tokens: list[Token]) -> Term:
        return read_term(" ".join(tokens))

    def negation(self, children: list[Any]) -> Expression:
        return children[-1] if len(children) % 2 else negation(children[-1])

    def conjunction(self, operands: list[Expression]) -> Expression:
        return joined(And, operands)

    def expression(self, operands: list[Expression]) -> Expression:
        return joined(Or, operands)

    def list_name(self, tokens: list[Token]) -> ListName:
        return ListName(tokens[0][1:])

    def in_field(self, children: list[Any]) -> Expression:
        return in_field(children[1], children[0][:-1].casefold())

    def call(self, children: list[Any]) -> Call:
        return Call(*read_call(children[0]), tuple(children[1:]))

    def category(self, children: list[Token]) -> str:
        return read_category(str(children[1]))

    def second(self, children: list[Any]) -> Expression:
        return children[1]

    def manual(self, _: list[Token]) -> bool:
        return True

    def ban(self, children: list[Any]) -> Term:
        return children[2]

    def sample(self, children: list[Token]) -> tuple[str, str]:
        return children[0][:-1].casefold() if children[0] else TEXT_FIELD, read_sample(children[1])

    def example(self, children: list[Any]) -> Example:
        fields: dict[str, str] = {}
        for name, text in children[2:]:
            fields[name] = f"{fields[name]} {text}" if name in fields else text
        return Example(fields, children[1] is None, children[0].line)


@cache
def _lark() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, start="statement", parser="lalr", lexer="basic", postlex=_KeepLines(), transformer=_Builder())


class _KeepLines:
    """Tells lark to keep NEWLINE, which only `statements` reads."""

    always_accept = ("NEWLINE",)

    def process(self, stream: Any) -> Any:
        return stream


class _File:
    def __init__(self, text: str, file: str, language: str) -> None:
        self.file, self.language = file, language
        self.lines = text.split("\n")
        self.faults: list[Diagnostic] = []
        for marker in _CONFLICT_MARKER.finditer(text):
            if marker.group().startswith("<") or not self.faults:
                fault = Fault("merge-conflict", "a merge conflict is unresolved", "keep one side; delete the markers")
                self.report(fault, text.count("\n", 0, marker.start()) + 1, 1)
        self.text = _CONFLICT_MARKER.sub("", text) + "\n"

    def report(self, fault: Fault, line: int, column: int) -> None:
        source = self.lines[line - 1]
        place = self.file, line, column + fault.offset
        self.faults.append(Diagnostic(fault.code, fault.message, *place, fault.fix, source))

    def report_at(self, token: Token, fault: Fault) -> None:
        self.report(fault, token.line or 1, token.column or 1)

    def statements(self) -> Parsed:
        parsed: list[Statement] = []
        has_category = is_in_block = False
        for tokens in statements(_lark().lex(self.text)):
            if not has_category and tokens[0].type not in ("CATEGORY", "DEFINE"):
                fault = Fault("no-category", "this belongs to no category", "put `category NAME` above it")
                self.report_at(tokens[0], fault)
            has_category |= tokens[0].type != "DEFINE"
            value = self.parse(tokens)
            is_in_block = value is not None if tokens[0].type == "CATEGORY" else is_in_block
            if value is not None:
                first, last = tokens[0], tokens[-1]
                extent = Extent(first.line or 1, first.column or 1, last.line or 1, (last.column or 1) + len(last))
                kind, value = self.meaning(value, tokens)
                if kind == "list" or (is_in_block and value != []):
                    parsed.append(Statement(kind, value, extent))
        return Parsed(parsed, sorted(self.faults, key=lambda fault: (fault.line, fault.column)))

    def meaning(self, value: Any, tokens: list[Token]) -> tuple[str, Any]:
        first, line = tokens[0], tokens[0].line or 1
        match first.type:
            case "CATEGORY" | "TEST" | "MANUAL":
                return first.type.lower(), value
            case "CUES":
                return "cues", self.cues(first)
            case "DEFINE":
                return "list", Definition(first[1:-1].strip(), value, self.file, line)
            case "REJECT" if tokens[1].type == "CUE":
                return "ban", value
            case "REJECT":
                return "reject", Rule(value, None, False, self.written(tokens[1:]), line)
            case "NEVER":
                return "rule", Rule(value, None, True, self.written(tokens[1:]), line)
        rank = int(first[:-1]) if first.type == "RANK" else 0
        confidence = read_confidence(tokens[-1]) if tokens[-1].type == "CONFIDENCE" else None
        text = self.written(tokens[bool(rank) : -1 if confidence else None])
        return "rule", Rule(value, confidence, False, text, line, rank)

    def parse(self, statement: list[Token]) -> Any:
        """The statement's value, or None after reporting its faults."""
        if not self.tokens_are_sound(statement):
            return None
        parser = _lark().parse_interactive()
        fed = 0
        try:
            for token in _term_tokens(statement, self.language):
                parser.feed_token(token)
                fed += 1
            return parser.feed_eof()
        except UnexpectedToken:
            self.report_at(*misplaced(statement, fed))
            return None

    def tokens_are_sound(self, statement: list[Token]) -> bool:
        if statement[0].type == "CATEGORY":
            return self.category_is_sound(statement)
        faults, depth = len(self.faults), 0
        for i, token in enumerate(statement):
            try:
                if token.type == "QUOTED":
                    (read_sample if statement[0].type == "TEST" else read_term)(str(token))
                elif token.type == "FIELD" and i and statement[i - 1].type == "FIELD":
                    raise Fault("field", "a term is in one field", f"remove {token}")
                elif token.type == "WORD" and (i == 0 or statement[i - 1].type != "WORD"):
                    self.check_phrase(statement, i)
                elif token.type == "CONFIDENCE":
                    read_confidence(token)
                elif token.type == "CALL":
                    read_call(token)
                if (depth := depth + (token.type in OPENERS) - (token.type == "_CLOSE")) > DEEPEST_NESTING:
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
                is_tied = cue[2].startswith("(") and cue[2].endswith(")")
                term = cue[2][1:-1].strip() if is_tied else cue[2]
                term = term if term.startswith("==") else with_own_case(term, self.language)
                cues.append(Cue(read_term(term), weight, line, is_tied))
            except Fault as fault:
                self.report(fault, line, cue.start(2) + 1)
        return cues
