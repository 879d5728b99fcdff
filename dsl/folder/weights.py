"""The scorer's file: its kind, and a row of logistic regression weights for each category."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..engine import stack, weigh
from ..errors import Diagnostic, InputError, did_you_mean
from ..io.tsv import tsv_rows, tsv_text
from ..native.arrays import Array
from .taxonomy import Taxonomy

SCORER_FILE = "scorer.tsv"
LARGEST_WEIGHT = 1e6


class Kind(NamedTuple):
    """A kind of scorer, and the columns of its table."""

    name: str
    features: tuple[str, ...]
    own_features: tuple[str, ...]
    defaults: dict[str, float]
    """The values, other than zero, of columns that a file leaves out."""
    fixed: tuple[str, ...]
    """Columns that no file may state."""

    @property
    def columns(self) -> tuple[str, ...]:
        own = (f"own.{feature}" for feature in self.own_features)
        return ("threshold", "inherits", "share", *self.features, *own, "lower", "upper")

    @property
    def default_row(self) -> Array:
        return np.array([self.defaults.get(column, 0.0) for column in self.columns])


RULES_FIRST = Kind(
    "rules-first",
    weigh.FEATURES,
    weigh.OWN_FEATURES,
    {"threshold": 0.5, "bias": -50.0, "confidence": 1.0, "own.confidence": 1.0},
    ("inherits", "confidence"),
)
"""Only a rule proposes a category, and the score starts from that rule's confidence."""

# Without weights of its own, stage one believes in a category exactly when one of its rules fires.
ADDITIVE = Kind(
    "additive", stack.FEATURES, stack.OWN_FEATURES, {"threshold": 0.5, "own.bias": -50.0, "own.rule": 100.0}, ()
)
"""Rules, cues and relatives all add to a bias, and any of them can give a tag."""

KINDS = {kind.name: kind for kind in (RULES_FIRST, ADDITIVE)}


class Weights(NamedTuple):
    """A scorer. Its arrays have a row for each category of the taxonomy."""

    kind: Kind
    seen: Array  # bool
    table: Array  # float64, with the kind's columns

    @property
    def is_rules_first(self) -> bool:
        return self.kind == RULES_FIRST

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
        return self.table[:, 3 : 3 + len(self.kind.features)]

    @property
    def belief(self) -> Array:
        return self.table[:, 3 + len(self.kind.features) : -2]

    @property
    def regions(self) -> Array:
        """The lower and the upper threshold."""
        return self.table[:, -2:]

    @property
    def has_regions(self) -> bool:
        return bool(self.regions[self.seen].any())


def default_weights(categories: int, seen: bool, kind: Kind = ADDITIVE) -> Weights:
    return Weights(kind, np.full(categories, seen), np.tile(kind.default_row, (categories, 1)))


def kind_of(text: str, path: Path) -> Kind:
    """The kind that a scorer's file names before its header. A file that names none is additive."""
    line, cells = next((row for row in tsv_rows(text) if not row[1][0].startswith("#")), (1, [""]))
    name = "".join(cells[1:]) if cells[0] == "kind" else ADDITIVE.name
    if name not in KINDS:
        fix = did_you_mean(name, KINDS, "upgrade taxorule, or train again")
        raise InputError(Diagnostic("scorer", f'"{name}" is not a kind of scorer', str(path), line, fix=fix))
    return KINDS[name]


def parse_weights(text: str, path: Path, taxonomy: Taxonomy) -> Weights:
    """Rows of categories that have left the taxonomy are passed over."""
    rows, kind = tsv_rows(text), kind_of(text, path)
    line, header = next((row for row in rows if not row[1][0].startswith("#") and row[1][0] != "kind"), (1, [""]))
    if header[0] != "category":
        raise InputError(Diagnostic("scorer", "the header is missing", str(path), line, fix="train again"))
    known = [column for column in kind.columns if column not in kind.fixed]
    for name in header[1:]:
        if name not in known:
            message = f"{name} is not a column of a scorer of the kind {kind.name}"
            fix = did_you_mean(name, known, "upgrade taxorule, or train again")
            raise InputError(Diagnostic("scorer", message, str(path), line, fix=fix))
    weights, columns = default_weights(len(taxonomy.ids), False, kind), list(map(kind.columns.index, header[1:]))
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
    table, kind = weights.table[weights.seen], weights.kind
    columns = [i for i, default in enumerate(kind.default_row) if i == 0 or (table[:, i] != default).any()]
    ids = [taxonomy.ids[category] for category in np.flatnonzero(weights.seen)]
    rows = (
        [id, *(f"{number + 0:g}" for number in row)] for id, row in zip(ids, table[:, columns].tolist(), strict=True)
    )
    start = "that of its best rule's confidence, plus" if weights.is_rules_first else "the sum of"
    note = f"# A category's log-odds is {start} each feature times its weight here. It is tagged from its threshold.\n"
    return note + tsv_text([["kind", kind.name], ["category", *(kind.columns[i] for i in columns)], *rows])
