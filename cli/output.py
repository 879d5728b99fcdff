"""Results go to standard output; progress and messages to standard error."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any, NoReturn

import orjson
from typer import Exit

from ..dsl.errors import Diagnostic, printable


def say(message: str) -> None:
    print(message, file=sys.stderr)


def print_json(value: Any) -> None:
    sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def print_json_lines(values: Iterable[Any]) -> None:
    sys.stdout.buffer.write(b"".join([orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE) for value in values]))
    sys.stdout.buffer.flush()


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Numbers go to the right, and text to the left."""

    rows = list(rows)
    cells = [header, *([f"{c:.3f}" if isinstance(c, float) else printable(str(c)) for c in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = [str.ljust if isinstance(cell, str) else str.rjust for cell in (rows or [header])[0]]
    for row in cells:
        print("  ".join(align(cell, width) for align, cell, width in zip(aligns, row, widths, strict=True)).rstrip())


def finish(findings: Sequence[Diagnostic], as_json: bool, summary: str, **facts: Any) -> NoReturn:
    """Exits with 1 if there are any."""
    if as_json:
        print_json({**facts, "findings": list(map(asdict, findings))})
    else:
        for finding in findings:
            print(finding)
        say(summary)
    raise Exit(1 if findings else 0)


def marked(field: str, text: str, spans: Sequence[dict[str, Any]], start: int = 0, end: int | None = None) -> str:
    """A field's text, or the part of it from `start` to `end`, on one line. An ellipsis shows each cut."""

    marks, part = ("\x1b[1;4m", "\x1b[0m") if sys.stdout.isatty() else ("«", "»"), text[start:end]
    own = [(span["start"] - start, span["end"] - start) for span in spans if span["field"] == field]
    pieces = map(printable, _cut(part, [span for span in own if 0 <= span[0] < len(part)]))
    shown = "".join(piece.join(marks) if i % 2 else piece for i, piece in enumerate(pieces))
    return "…" * (start > 0) + shown + "…" * (start + len(part) < len(text))


def _cut(text: str, spans: list[tuple[int, int]]) -> list[str]:
    """Pieces that are in turn outside and inside the spans."""
    cuts = [0]
    for start, end in sorted(spans):
        if len(cuts) > 1 and start <= cuts[-1]:
            cuts[-1] = max(cuts[-1], end)
        else:
            cuts += [start, end]
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]
