"""A rule file as a list of items that together are all of its lines, so that it can be edited in place."""

from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from .parser import Extent, Statement
from .remembered import parse_once


@dataclass(eq=False, slots=True)
class Item:
    kind: str
    """blank, comment, cue, or the kind of a Statement."""
    lines: list[str]
    category: str = ""
    """The category of the block that the item is in."""
    value: Any = None
    comment: str = ""
    """The one at the end of its last line."""
    extent: Extent | None = None
    """Where the statement is, if it was read from a file."""
    role: str = ""
    """For the use of whoever edits the file."""


def outline(text: str, file: str, language: str = "english") -> list[Item]:
    """The items of a rule file. Raises InputError with all of its faults."""
    statements, faults = parse_once(text, file, language)
    if faults:
        raise InputError(*faults)
    return items_of(text, statements)


def items_of(text: str, statements: list[Statement]) -> list[Item]:
    """The items of a text whose statements are known. Lines that did not parse count as comments."""
    lines = text.removesuffix("\n").split("\n") if text else []
    items: list[Item] = []
    category, done = "", 0

    def add_until(line: int) -> None:
        items.extend(Item("comment" if each.strip() else "blank", [each], category) for each in lines[done:line])

    for kind, value, extent in statements:
        first, last = extent.line - 1, extent.last_line - 1
        add_until(first)
        if kind == "cues":
            last = value[-1].line - 1
            for cue, line in ((cue, lines[cue.line - 1]) for cue in value):
                items.append(Item("cue", [line], category, cue, _comment_in(line, _end_of_quotes(line))))
        else:
            category = value if kind == "category" else category
            comment = _comment_in(lines[last], extent.end_column - 1)
            items.append(Item(kind, lines[first : last + 1], category, value, comment, extent))
        done = last + 1
    add_until(len(lines))
    return items


def text_of(items: list[Item]) -> str:
    return "".join(f"{line}\n" for item in items for line in item.lines)


def _end_of_quotes(cue: str) -> int:
    mark = cue.split()[1].lstrip("(")[:1]
    return cue.find(mark, cue.find(mark) + 1) if mark in ('"', "`") else 0


def _comment_in(line: str, start: int) -> str:
    found = line.find("#", max(start, 0))
    return line[found:].rstrip() if found >= 0 else ""
