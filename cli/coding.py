"""Shows how much of the coding can be automated, as `eval` and `train` print it."""

from collections.abc import Iterator
from typing import Any

_ROWS = 10


def coding_lines(coding: dict[str, Any]) -> Iterator[str]:
    """The figures with their 95% intervals, and the curve."""
    yield f"The first answer is right for {_share(coding['first_answer'])} of the documents."
    yield f"One of the top five is right for {_share(coding['top_five'])}."
    yield from ("", "precision  can be coded automatically  from a score of")
    for row in coding["automation"]:
        score = "" if row["score"] is None else f"{row['score']:.3f}"
        yield f"{row['precision']:9.0%}  {_share(row):26}  {score}".rstrip()
    if len(coding["curve"]) > 1:
        yield ""
        yield from _curve(coding["curve"])


def _share(row: dict[str, float]) -> str:
    return f"{row['share']:.1%} ({row['low']:.1%} to {row['high']:.1%})"


def _curve(points: list[dict[str, float]]) -> Iterator[str]:
    """Precision against the share of documents that is coded, the surest first."""
    lowest = min(point["precision"] for point in points)
    step = next(each for each in (0.01, 0.02, 0.05, 0.1) if 1 - _ROWS * each <= lowest)
    cells = {(round((1 - point["precision"]) / step), round(60 * point["share"])) for point in points}
    yield "precision"
    for row in range(max(row for row, _ in cells) + 1):
        yield f"{1 - row * step:9.0%} |" + "".join(" *"[(row, column) in cells] for column in range(1, 61)).rstrip()
    yield f"{'':9} +{'-' * 60}"
    yield f"{'':11}{''.join(f'{share:>12.0%}' for share in (0.2, 0.4, 0.6, 0.8, 1))} coded, the surest first"
