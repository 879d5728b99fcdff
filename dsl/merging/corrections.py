"""Merges two branches' corrections of labels."""

from contextlib import suppress
from itertools import product
from typing import NamedTuple

import orjson

from ..text.fields import text_digest
from .git import BOTH, conflict_lines, marked, resolved


class _Ruling(NamedTuple):
    """What one side did about a document. A correction that it withdrew has no line and no labels."""

    id: str | None
    text: str | None
    lines: list[str]
    labels: set[object] | None

    def is_about(self, other: "_Ruling") -> bool:
        return self.text == other.text if self.text and other.text else self.id is not None and self.id == other.id


def merge_corrections(base: str, ours: str, theirs: str, now: str) -> str:
    """All lines that the file has `now`, with markers where the two sides disagree about a document."""
    lines, old = [line for line in resolved(now, BOTH).split("\n") if line], base.split("\n")
    left, right = (_rulings(old, side.split("\n")) for side in (ours, theirs))
    for own, other in product(left, right):
        is_open = all(line in lines for line in own.lines + other.lines)
        is_open &= bool((own.lines and other.lines) or conflict_lines(now))  # to keep the one line is to settle it
        if own.is_about(other) and own.labels != other.labels and is_open:
            lines = [line for line in lines if line not in own.lines + other.lines] + marked(own.lines, other.lines)
    return "".join(f"{line}\n" for line in lines)


def _rulings(old: list[str], new: list[str]) -> list[_Ruling]:
    """The last for each document whose lines changed."""
    found, before, after = dict[object, _Ruling](), set(old), set(new)
    for line in (*(each for each in old if each not in after), *(each for each in new if each not in before)):
        with suppress(ValueError, TypeError, LookupError, AttributeError):  # training will say what is wrong with it
            row = orjson.loads(line)
            text = row.get("digest") or (text_digest(row["text"]) if row.get("text") else None)
            said = ([line], set(row["labels"])) if line in after else ([], None)
            found[text or str(row["id"])] = _Ruling(str(row["id"]) if "id" in row else None, text, *said)
    written = [each for each in found.values() if each.lines]
    return written + [each for each in found.values() if not (each.lines or any(map(each.is_about, written)))]
