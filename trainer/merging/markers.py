"""The markers with which git shows a conflict in a file."""

import re

_HUNK = re.compile(
    r"^<{7}(?: .*)?\n((?s:.*?))(?:^\|{7}(?: .*)?\n(?s:.*?))?^={7}\n((?s:.*?))^>{7}(?: .*)?$\n?", re.MULTILINE
)
OURS, THEIRS, BOTH = r"\1", r"\2", r"\1\2"


def marked(ours: list[str], theirs: list[str]) -> list[str]:
    return ["<<<<<<< ours", *ours, "=======", *theirs, ">>>>>>> theirs"]


def resolved(text: str, side: str) -> str:
    """The text with OURS, THEIRS or BOTH in the place of each conflict."""
    return _HUNK.sub(side, text)


def conflict_lines(text: str) -> list[int]:
    """The numbers of the lines at which conflicts start."""
    return [text.count("\n", 0, found.start()) + 1 for found in _HUNK.finditer(text)]
