"""The scorer's file: a row of logistic regression weights for each category."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..engine.stack import FEATURES, OWN_FEATURES
from ..errors import Diagnostic, InputError, did_you_mean
from .taxonomy import Taxonomy
from .tsv import tsv_rows, tsv_text

SCORER_FILE = "scorer.tsv"
LARGEST_WEIGHT = 1e6

_BELIEF_COLUMNS = tuple(f"own.{feature}" for feature in OWN_FEATURES)
COLUMNS = ("threshold", "inherits", "share", *FEATURES, *_BELIEF_COLUMNS, "lower", "upper")
# Without weights of its own, stage one believes in a category exactly when one of its rules fires.
_DEFAULTS = dict.fromkeys(COLUMNS, 0.0) | {"threshold": 0.5, "own.bias": -50.0, "own.rule": 100.0}
_DEFAULT_ROW = np.array(list(_DEFAULTS.values()))


class Weights(NamedTuple):
    """A scorer. Its arrays have a row for each category of the taxonomy."""

    seen: Array  # bool
    table: Array  # float64, with COLUMNS

    @property
    def thresholds(self) -> Array:
        return self.table[:, 0]

    @property
    def inherits(self) -> Array:
        """Not zero where a parent's or grandparent's belief is enough for a category to be scored."""
        return self.table[:, 1]

    @property
    def shares(self) -> Array:
        return self.table[:, 2]

    @property
    def stack(self) -> Array:
        return self.table[:, 3 : 3 + len(FEATURES)]

    @property
    def belief(self) -> Array:
        return self.table[:, 3 + len(FEATURES) : -2]

    @property
    def regions(self) -> Array:
        """The lower and the upper threshold."""
        return self.table[:, -2:]

    @property
    def has_regions(self) -> bool:
        return bool(self.regions[self.seen].any())


def default_weights(categories: int, seen: bool) -> Weights:
    return Weights(np.full(categories, seen), np.tile(_DEFAULT_ROW, (categories, 1)))


def parse_weights(text: str, path: Path, taxonomy: Taxonomy) -> Weights:
    """Rows of categories that have left the taxonomy are passed over."""
    rows = tsv_rows(text)
    line, header = next((row for row in rows if not row[1][0].startswith("#")), (1, [""]))
    if header[0] != "category":
        raise InputError(Diagnostic("scorer", "the header is missing", str(path), line, fix="train again"))
    for name in header[1:]:
        if name not in COLUMNS:
            fix = did_you_mean(name, COLUMNS, "upgrade taxorule, or train again")
            raise InputError(Diagnostic("scorer", f"{name} is not a column of a scorer", str(path), line, fix=fix))
    weights, columns = default_weights(len(taxonomy.ids), False), [COLUMNS.index(name) for name in header[1:]]
    for line, cells in rows:
        numbers = list(map(_number, cells[1:]))
        if len(cells) != len(header) or not all(abs(number) <= LARGEST_WEIGHT for number in numbers):
            message = f"a row needs a category and {len(columns)} numbers of at most {LARGEST_WEIGHT:,.0f}"
            raise InputError(Diagnostic("scorer", message, str(path), line, fix="restore the file, or train again"))
        if (category := taxonomy.number.get(cells[0])) is not None:
            weights.seen[category], weights.table[category, columns] = True, numbers
    return weights


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan


def weights_text(weights: Weights, taxonomy: Taxonomy) -> str:
    """Columns that hold only their default are left out."""
    table = weights.table[weights.seen]
    columns = [i for i in range(len(COLUMNS)) if i == 0 or (table[:, i] != _DEFAULT_ROW[i]).any()]
    ids = [taxonomy.ids[category] for category in np.flatnonzero(weights.seen)]
    rows = (
        [id, *(f"{number + 0:g}" for number in row)] for id, row in zip(ids, table[:, columns].tolist(), strict=True)
    )
    note = (
        "# A category's log-odds is the sum of each feature times its weight here. It is tagged from its threshold.\n"
    )
    return note + tsv_text([["category", *(COLUMNS[i] for i in columns)], *rows])
