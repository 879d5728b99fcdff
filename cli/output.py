"""Results go to standard output; progress and messages to standard error."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import orjson


def say(message: str) -> None:
    print(message, file=sys.stderr)


def print_json(value: Any) -> None:
    sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def print_json_lines(values: Iterable[Any]) -> None:
    sys.stdout.buffer.write(b"".join([orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE) for value in values]))
    sys.stdout.buffer.flush()


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Numbers go to the right, and text to the left."""
    from ..dsl.errors import printable

    rows = list(rows)
    cells = [header, *([f"{c:.3f}" if isinstance(c, float) else printable(str(c)) for c in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = [str.ljust if isinstance(cell, str) else str.rjust for cell in (rows or [header])[0]]
    for row in cells:
        print("  ".join(align(cell, width) for align, cell, width in zip(aligns, row, widths, strict=True)).rstrip())
