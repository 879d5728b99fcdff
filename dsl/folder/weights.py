"""The scorer's file: its kind, and a row of logistic regression weights for each category."""

import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..engine import gated, stack, weigh
from ..engine.evidence import CueShape
from ..errors import did_you_mean, input_error
from ..io.tsv import tsv_rows, tsv_text
from ..language.postfix import conjunction_cell, conjunction_of
from ..language.syntax import Rule
from ..native.arrays import Array
from .taxonomy import Taxonomy

SCORER_FILE = "scorer.tsv"
LARGEST_WEIGHT = 1e6

_FITTED = "rules"
_FITTED_CELL = re.compile(r"(?:[^|@&]+(?:&[^|@&]+)*@[01](?:\.\d+)?(?:\||$))*")


class Kind(NamedTuple):
    """A kind of scorer, and the columns of its table."""

    name: str
    features: tuple[str, ...]
    own_features: tuple[str, ...]
    defaults: dict[str, float]
    """The values, other than zero, of columns that a file leaves out."""
    fixed: tuple[str, ...]
    """Columns that no file may state."""
    cue_shape: CueShape = CueShape(early=6.0, delay=8.0, padding=20.0)

    @property
    def columns(self) -> tuple[str, ...]:
        own = (f"own.{feature}" for feature in self.own_features)
        return ("threshold", "inherits", "share", *self.features, *own, "lower", "upper")

    @property
    def default_row(self) -> Array:
        return np.array([self.defaults.get(column, 0.0) for column in self.columns])


GATED = Kind(
    "gated",
    gated.FEATURES,
    gated.OWN_FEATURES,
    {"threshold": 0.5, "claim": 1.0},
    ("inherits", "claim"),
    CueShape(early=16.0, delay=24.0, padding=2.0),
)
"""Only a rule proposes a category, and a linear model of the whole text scores it."""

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

KINDS = {kind.name: kind for kind in (GATED, RULES_FIRST, ADDITIVE)}


class Weights(NamedTuple):
    """A scorer. Its arrays have a row for each category of the taxonomy."""

    kind: Kind
    seen: Array  # bool
    table: Array  # float64, with the kind's columns
    fitted: Array  # str: under a gated scorer, the rules that it was fitted with, as `fitted_cell` writes them

    @property
    def is_rules_first(self) -> bool:
        return self.kind != ADDITIVE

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
    table = np.tile(kind.default_row, (categories, 1))
    return Weights(kind, np.full(categories, seen), table, np.full(categories, "", object))


def kind_of(text: str, path: Path) -> Kind:
    """The kind that a scorer's file names before its header. A file that names none is additive."""
    line, cells = next((row for row in tsv_rows(text) if not row[1][0].startswith("#")), (1, [""]))
    name = "".join(cells[1:]) if cells[0] == "kind" else ADDITIVE.name
    if name not in KINDS:
        fix = did_you_mean(name, KINDS, "upgrade taxorule, or train again")
        raise input_error("scorer", f'"{name}" is not a kind of scorer', path, line, fix=fix)
    return KINDS[name]


def parse_weights(text: str, path: Path, taxonomy: Taxonomy) -> Weights:
    """Rows of categories that have left the taxonomy are passed over."""
    rows, kind = tsv_rows(text), kind_of(text, path)
    line, header = next((row for row in rows if not row[1][0].startswith("#") and row[1][0] != "kind"), (1, [""]))
    if header[0] != "category":
        raise input_error("scorer", "the header is missing", path, line, fix="train again")
    has_rules = kind == GATED and header[-1] == _FITTED
    header = header[: len(header) - has_rules]
    known = [column for column in kind.columns if column not in kind.fixed]
    for name in header[1:]:
        if name not in known:
            message = f"{name} is not a column of a scorer of the kind {kind.name}"
            fix = did_you_mean(name, known, "upgrade taxorule, or train again")
            raise input_error("scorer", message, path, line, fix=fix)
    weights, columns = default_weights(len(taxonomy.ids), False, kind), list(map(kind.columns.index, header[1:]))
    for line, cells in rows:
        fitted = cells.pop() if has_rules and len(cells) > len(header) else ""
        numbers = list(map(_number, cells[1:]))
        is_whole = len(cells) == len(header) and _FITTED_CELL.fullmatch(fitted)
        if not (is_whole and all(abs(number) <= LARGEST_WEIGHT for number in numbers)):
            message = f"a row needs a category and {len(columns)} numbers of at most {LARGEST_WEIGHT:,.0f}"
            raise input_error("scorer", message, path, line, fix="restore the file, or train again")
        if (category := taxonomy.number.get(cells[0])) is not None:
            weights.seen[category], weights.table[category, columns] = True, numbers
            weights.fitted[category] = fitted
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
    seen, header = np.flatnonzero(weights.seen).tolist(), ["category", *(kind.columns[i] for i in columns)]
    rows = (
        [taxonomy.ids[c], *(f"{number + 0:g}" for number in row), *filter(None, [weights.fitted[c]])]
        for c, row in zip(seen, table[:, columns].tolist(), strict=True)
    )
    note = "# A category's log-odds is the sum of each feature times its weight here."
    note += " It is tagged from its threshold.\n"
    return note + tsv_text([["kind", kind.name], header + [_FITTED] * (kind == GATED), *rows])


def fitted_cell(rules: Iterable[Rule]) -> str:
    """Learned rules with their confidences, in a form that does not depend on their order."""
    return "|".join(sorted({f"{conjunction_cell(rule.expression)}@{rule.confidence or 0:g}" for rule in rules}))


def fitted_rules(cell: str) -> list[Rule]:
    pairs = (each.split("@") for each in cell.split("|") if each)
    return [Rule(conjunction_of(words), float(confidence)) for words, confidence in pairs]
