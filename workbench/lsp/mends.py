"""The part of a file that a finding is about, and the edits that would mend it. Lines and columns count from 1."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...dsl.errors import Diagnostic
from ...dsl.folder.project import RuleFile
from ...dsl.language.parser import Extent, tokens_of
from ...dsl.language.printer import category_text

_SUGGESTION = re.compile(r'did you mean "(.+)"\?')
_IN_CURLY_QUOTES = re.compile(r"[“„‟«「『‘']([^\"\\]+?)[”“»」』’'](?!\w)")
_RESPELLING = re.compile(r'`([^`]+)`|(?<=write )"([^"]+)"(?= for)')


class Mend(NamedTuple):
    title: str
    places: list[Extent]
    text: str
    """What goes in each of the places."""


def place_of(found: Diagnostic, file: RuleFile) -> Extent:
    """The unknown name, or else the line from the finding's column on."""
    lines = file.text.split("\n")
    line = min(max(found.line, 1), len(lines))
    end = len(lines[line - 1]) + 1
    return next(iter(_unknown_names(found, file)), Extent(line, min(max(found.column, 1), end), line, end))


def mends_of(found: Diagnostic, file: RuleFile) -> Iterator[Mend]:
    line, column = place_of(found, file)[:2]
    text = file.text.split("\n")[line - 1]

    def replacing(written: re.Match[str], new: str) -> Mend:
        return Mend(f"Change to {new}", [Extent(line, written.start() + 1, line, written.end() + 1)], new)

    if (meant := _SUGGESTION.fullmatch(found.fix)) and (places := _unknown_names(found, file)):
        name = category_text(meant[1]) if found.code == "unknown-category" else meant[1]
        yield Mend(f"Change to {name}", places, name)
    if found.code == "curly-quote" and (quoted := _IN_CURLY_QUOTES.match(text, column - 1)):
        yield replacing(quoted, f'"{quoted[1]}"')
    for new in _RESPELLING.finditer(found.fix if found.code == "symbol" else ""):
        for written in re.finditer(f'("?){re.escape(new[1] or new[2])}\\1', text):
            if written.start() < column <= written.end():
                yield replacing(written, new[0])
    if found.code == "duplicate" and (rule := _statement_at(line, file)) and "#" not in text and rule.last_line == line:
        yield Mend("Remove this rule", [Extent(line, 1, line + 1, 1)], "")
    if found.severity == "warning":
        comment = f"{text[: len(text) - len(text.lstrip())]}# allow: {found.code}\n"
        yield Mend(f"Allow {found.code} here", [Extent(line, 1, line, 1)], comment)


def _statement_at(line: int, file: RuleFile) -> Extent | None:
    return next((each.extent for each in file.statements if each.extent.line == line), None)


def _unknown_names(found: Diagnostic, file: RuleFile) -> list[Extent]:
    if found.code not in ("unknown-category", "unknown-list") or not (whole := _statement_at(found.line, file)):
        return []
    lines = file.text.split("\n")[whole.line - 1 : whole.last_line]
    tokens = [each for each in tokens_of(lines) if each.type != "NEWLINE"]
    names = tokens[1:2] if found.code == "unknown-category" else [t for t in tokens if t == found.message.split()[-1]]
    starts = ((whole.line - 1 + (each.line or 1), each.column or 1, len(each)) for each in names)
    return [Extent(line, column, line, column + length) for line, column, length in starts]
