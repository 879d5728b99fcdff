"""Writes a rule or a test into a file's layout, in place of an old one if there is one."""

import re
from difflib import SequenceMatcher

from ..language.outline import Item, items_of
from ..language.parser import parse, parse_leniently, tokens_of
from ..language.printer import Notation
from ..language.syntax import Example, Rule
from .formatter import INDENT, statement_lines

_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|`[^`]*`|(?<![^\s()])(#.*)')


def meaning_of(statement: object) -> object:
    """What a rule or a test says, without its spelling and place. Any other statement equals nothing."""
    if isinstance(statement, Rule):
        return statement[:3]
    return statement[:2] if isinstance(statement, Example) else object()


def comments_in(code: str) -> list[str]:
    return list(filter(None, _COMMENT.findall(code)))


def rewritten(old: Item | None, code: str, language: str, notation: Notation) -> list[str]:
    """The lines of `code`, as `fmt` lays them out.

    They keep the old statement's rank and comments, and its line breaks outside the part that changes.
    """
    inner, wanted = list[str](), _items(code, language)
    if old:
        spliced = len(old.lines) > 1 and "\n" not in code and _spliced("\n".join(old.lines), code)
        if spliced and _meaning_in(spliced, language) == _meaning_in(code, language):
            code = spliced
        else:
            rank = re.match(r"\s*[1-9][0-9]*:\s+", old.lines[0]) if "@" in code and not code[0].isdigit() else None
            inner = [INDENT + each for line in old.lines[:-1] for each in comments_in(line)]
            code = f"{rank[0] if rank else ''}{code}  {old.comment * (old.comment != wanted[-1].comment)}"
    lines = (
        [INDENT + item.lines[0].strip()] if item.kind == "comment" else statement_lines(item, INDENT, notation)
        for item in _items(code, language)
    )
    return inner + [line for each in lines for line in each]


def _items(code: str, language: str) -> list[Item]:
    text = f"category x\n{code}"
    return [item for item in items_of(text, parse(text, "", language))[1:] if item.kind != "blank"]


def _meaning_in(code: str, language: str) -> object:
    return meaning_of(parse_leniently(f"category x\n{code}", "", language).statements[-1].value)


def _spliced(text: str, code: str) -> str | None:
    """The text with just those tokens changed in which the code differs; or None if a comment would be lost."""
    old, new = ([token for token in tokens_of([each]) if token.type != "NEWLINE"] for each in (text, code))
    changes = SequenceMatcher(None, list(map(str, old)), list(map(str, new)), autojunk=False).get_opcodes()
    for _, first, end, new_first, new_end in (each for each in reversed(changes) if each[0] != "equal"):
        if not first or not new_first:
            return None
        start, stop = old[first - 1].end_pos, old[end - 1].end_pos
        if comments_in(text[start:stop]):
            return None
        text = text[:start] + code[new[new_first - 1].end_pos : new[new_end - 1].end_pos] + text[stop:]
    return None if comments_in(code) else text
