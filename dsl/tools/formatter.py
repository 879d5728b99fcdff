"""The one layout of a rule file. It changes spaces and operators' spellings, never words, comments or line breaks."""

from itertools import groupby
from pathlib import Path

from lark import Token

from ..errors import Diagnostic, InputError
from ..folder.generated import is_untouched
from ..folder.layout import folder_of_file, rule_files
from ..folder.settings import settings_in
from ..io.cache import Shelf
from ..io.files import read_text
from ..language.outline import Item, outline
from ..language.parser import tokens_of
from ..language.printer import NOTATIONS, Notation
from ..language.remembered import digest_of
from ..language.statements import OPENERS

INDENT = "    "
_NO_SPACE_AFTER = ("NOT", "FIELD", *OPENERS)


def misformatted(rules: Path) -> dict[Path, str]:
    """The right text of each file that lacks it. Raises InputError if any does not parse."""
    folder = rules if rules.is_dir() else folder_of_file(rules)
    name, tidy = settings_in(folder).notation, Shelf("formatted")
    changes: dict[Path, str] = {}
    faults: list[Diagnostic] = []
    for file in rule_files(rules) if rules.is_dir() else [rules]:
        try:
            text = read_text(file)
            if is_untouched(text) or tidy.get(key := digest_of(text, name)):
                continue
            if (right := formatted(text, str(file), NOTATIONS[name])) != text:
                changes[file] = right
            tidy.put(key, right == text)
        except InputError as error:
            faults += error.diagnostics
    if faults:
        raise InputError(*faults)
    return changes


def formatted(text: str, file: str, notation: Notation) -> str:
    items, lines = outline(text, file), list[str]()
    heading = _comments_above_categories(items)
    for i, item in enumerate(items):
        starts_block = (item.kind == "category" or i in heading) and i - 1 not in heading
        if (item.kind == "blank" or starts_block) and lines and lines[-1]:
            lines.append("")
        indent = INDENT if item.category and item.kind != "category" and i not in heading else ""
        if item.kind == "comment":
            lines.append((indent if item.lines[0][0].isspace() else "") + item.lines[0].strip())
        elif item.kind == "cue":
            weight, term = item.lines[0].rstrip().removesuffix(item.comment).split(maxsplit=1)
            lines.append(f"{indent}{weight} {term.strip()}  {item.comment}".rstrip())
        elif item.kind != "blank":
            lines += statement_lines(item, indent, notation)
    return "\n".join(lines).rstrip("\n") + "\n" if lines else ""


def _comments_above_categories(items: list[Item]) -> set[int]:
    """The places of the comments that head a category. An indented one belongs to the block before."""
    found: set[int] = set()
    for i in range(len(items) - 2, -1, -1):
        if items[i].lines[0].startswith("#") and (items[i + 1].kind == "category" or i + 1 in found):
            found.add(i)
    return found


def statement_lines(item: Item, indent: str, notation: Notation) -> list[str]:
    by_line = {line: list(tokens) for line, tokens in groupby(tokens_of(item.lines), lambda token: token.line or 1)}
    lines, depth = [], 0
    for number, source in enumerate(item.lines, min(by_line)):
        tokens = by_line.get(number, [])
        rest = source[(tokens[-1].column or 1) - 1 + len(tokens[-1]) :] if tokens else source
        comment = rest[rest.find("#") :].rstrip() if "#" in rest else ""
        level = depth - 1 if tokens and tokens[0].type == "_CLOSE" else max(depth, bool(lines))
        code = _joined(tokens, notation, is_test=item.kind == "test")
        lines.append(f"{indent}{INDENT * level}{'  '.join(filter(None, (code, comment)))}".rstrip())
        depth += sum((token.type in OPENERS) - (token.type == "_CLOSE") for token in tokens)
    return lines


def _joined(tokens: list[Token], notation: Notation, is_test: bool) -> str:
    spellings = {"NOT": "not " if is_test else notation.not_, "_AND": notation.and_, "_OR": "|"}
    text, before = "", "NOT"
    for token in tokens:
        if token.type in ("CATEGORY", "NEVER", "TEST", "REJECT", "CUE", "CALL", "CONFIDENCE", "MANUAL"):
            word = "".join(token.lower().split())
        else:
            word = f"{token[:-1].rstrip()} =" if token.type == "DEFINE" else spellings.get(token.type, token)
        text += word if before in _NO_SPACE_AFTER or token.type in ("_CLOSE", "_COMMA") else f" {word}"
        before = token.type
    return text
