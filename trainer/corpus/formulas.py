"""Keeps a spreadsheet program from running a CSV cell as a formula."""

import re

_FORMULA = re.compile(r"(?![-+][\d.,]*\d(?:[eE][-+]?\d+)?%?$)\s*[-=+@＝＋－＠]|[\t\r]")


def guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that kept it from being a formula."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell[1:]) else cell
