"""crosswalk.tsv, in which a folder remembers each release that it has moved through.

A row has the number of the move, an old code, and its new codes. Where the new release uses the old code too, the
row has the checksums of the documents that had it as a label before the move.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from pathlib import Path
from typing import NamedTuple

from ...dsl.errors import input_error
from ...dsl.io.tsv import tsv_rows, tsv_text

Codes = dict[str, list[str]]
"""For each old code, its new ones. One that was abolished has none."""

_HEADER, _BETWEEN = ["move", "old", "new", "older_documents"], " | "


class Move(NamedTuple):
    codes: Codes
    """Those that did not simply stay, and those that took others in."""
    older: dict[str, set[int]]
    """For each of them that both releases use, the documents that mean the old one."""


def present_codes(label: str, checksum: int, moves: Sequence[Move], taxonomy: Container[str]) -> list[str]:
    """The codes that a document's label stands for today. It is in one of them."""
    codes, is_old = [label], False
    for move in moves:
        if not is_old and label in move.codes:
            is_old = checksum in move.older[label] if label in move.older else label not in taxonomy
        if is_old:
            codes = sorted({new for code in codes for new in move.codes.get(code, [code])})
    return codes


def parse_moves(text: str, path: Path) -> list[Move]:
    moves = defaultdict[int, Move](lambda: Move({}, {}))
    for line, cells in list(tsv_rows(text))[1:]:
        try:
            number, old, new, older = [*cells, "", ""][:4]
            moves[int(number)].codes[old] = list(filter(None, new.split(_BETWEEN)))
            if older:
                moves[int(number)].older[old] = {int(each, 16) for each in older.split() if each != "-"}
        except ValueError:
            message, fix = f"this row is not {', '.join(_HEADER)}", "restore the file from version control"
            raise input_error("crosswalk", message, path, line, fix=fix) from None
    return [moves[number] for number in sorted(moves)]


def moves_text(moves: Sequence[Move]) -> str:
    rows = [_HEADER]
    for number, (codes, older) in enumerate(moves, 1):
        for old, new in sorted(codes.items()):
            checksums = [" ".join(f"{each:x}" for each in sorted(older[old])) or "-"] if old in older else []
            rows.append([str(number), old, _BETWEEN.join(new), *checksums])
    return tsv_text(rows)
