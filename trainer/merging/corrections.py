"""Merges two branches' corrections of labels."""

from contextlib import suppress

import orjson

from .markers import BOTH, marked, resolved


def merge_corrections(base: str, ours: str, theirs: str, now: str) -> str:
    """All lines that the file has `now`, with markers where the two sides gave one document different labels."""
    lines = [line for line in resolved(now, BOTH).split("\n") if line]
    left, right = (_latest(side, {*lines} - {*base.split("\n")}) for side in (ours, theirs))
    for document in (each for each in left if each in right and left[each][1] != right[each][1]):
        pair = [left[document][0]], [right[document][0]]
        lines = [line for line in lines if [line] not in pair] + marked(*pair)
    return "".join(f"{line}\n" for line in lines)


def _latest(text: str, new: set[str]) -> dict[object, tuple[str, set[object]]]:
    """By document: the last of the `new` lines that corrects it, and its labels."""
    found = dict[object, tuple[str, set[object]]]()
    for line in filter(new.__contains__, text.split("\n")):
        with suppress(ValueError, TypeError, LookupError, AttributeError):  # training will say what is wrong with it
            row = orjson.loads(line)
            found[row.get("digest") or row.get("text") or str(row["id"])] = line, set(row["labels"])
    return found
