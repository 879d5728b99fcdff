"""What a folder knows of its training documents: how they fared when held out, and which they were."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from ..io.tsv import tsv_cells
from .generated import CROSSWALK_FILE, LEDGER_FILE

HELD_OUT, LABELLED = "held_out", "labelled"
MOST_ROOTS = 100
"""The top-level categories that are counted each by itself."""
_HEAD_LINES = 8  # of the ledger, which has these rows first


class Baseline(NamedTuple):
    """What to expect of documents like the training's. The first figures are shares of them."""

    documents: int
    uncoded: float
    unknown_words: float
    best_score: float
    """The mean of each document's best score for a label."""
    roots: dict[str, float]
    """By the ids of the commonest top-level categories."""
    coding: dict[str, Any]
    """What `eval` would say under that name."""
    f1: dict[str, float] | None = None
    """Micro and macro."""


def read_record(folder: Path) -> dict[str, str]:
    """Those rows of the ledger, if the folder has one, and the text of its crosswalk."""
    try:
        with (folder / LEDGER_FILE).open(encoding="utf-8-sig", errors="replace") as lines:
            rows = [tsv_cells(line) for line in islice(lines, _HEAD_LINES)]
        file = folder / CROSSWALK_FILE
        moves = {CROSSWALK_FILE: file.read_text("utf-8-sig", "replace")} if file.exists() else {}
    except OSError:
        return {}
    return {row[0]: row[1] for row in rows if len(row) == 2 and row[0] in (HELD_OUT, LABELLED)} | moves


def baseline_in(record: Mapping[str, str]) -> Baseline | None:
    try:
        return Baseline(**orjson.loads(record[HELD_OUT]))
    except (KeyError, ValueError, TypeError):
        return None
