"""Labels in the forms in which scikit-learn and its kin give them."""

from typing import Any

import numpy as np

from ...corpus.taxonomies.shapes import split_path
from ...dsl.native.arrays import Array

_BETWEEN_LEVELS = " > "


def is_missing(value: Any) -> bool:
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))


def plain_array(values: Any) -> Any:
    """An object that can only be turned into an array is turned into one."""
    return np.asarray(values) if hasattr(values, "__array__") and not hasattr(values, "__len__") else values


def _is_listed_matrix(y: Any) -> bool:
    """Whether lists of one length hold only 0 and 1, which scikit-learn too takes for a matrix."""
    is_flags = all(isinstance(row, list | tuple | np.ndarray) and set(row) <= {0, 1} for row in y)
    return is_flags and len(lengths := set(map(len, y))) == 1 and lengths.pop() > 1


def read_targets(y: Any) -> tuple[str, Array, list[list[Any]]]:
    """The form of the targets, their classes, and each document's labels. Raises ValueError for an unclear form."""
    if y is None:
        raise ValueError("RuleClassifier requires y to be passed, but the target y is None")
    y = plain_array(y)
    is_table = getattr(y, "ndim", 1) == 2 or _is_listed_matrix(y)
    table = y.toarray() if hasattr(y, "toarray") else np.asarray(y) if is_table else None
    if table is not None and table.shape[1] > 1 and set(table.ravel().tolist()) <= {0, 1}:
        classes = np.asarray(getattr(y, "columns", range(table.shape[1])))
        return "matrix", classes, [classes[np.flatnonzero(row)].tolist() for row in table]
    if table is not None and table.shape[1] > 1:
        form, rows = "paths", [[_path(row)] for row in table.tolist()]
    else:
        y = y if table is None else table[:, 0].tolist()
        form = "lists" if any(isinstance(each, list | tuple | set | np.ndarray) for each in y) else "labels"
        rows = [list(each) if isinstance(each, list | tuple | set | np.ndarray) else [each] for each in y]
    rows = [[each.decode() if isinstance(each, bytes) else each for each in row] for row in rows]
    for label in (each for row in rows for each in row if is_missing(each) or _is_continuous(each)):
        raise ValueError(f"Unknown label type: y holds {label}, which is missing or continuous")
    if any(isinstance(each, str) and not each.strip() for row in rows for each in row):
        raise ValueError("Unknown label type: y holds an empty label; for a text in no category, give an empty list")
    return form, np.unique([label for row in rows for label in row]), rows


def _path(levels: list[Any]) -> str:
    names = [each for each in levels if not is_missing(each) and each != ""]
    if not names or not all(isinstance(each, str) and len(split_path(each)) == 1 for each in names):
        raise ValueError("a y of several columns holds only 0 and 1, or else the name of a category for each level")
    return _BETWEEN_LEVELS.join(names)


def levels_of(paths: Array, chosen: Array) -> Array:
    """A column for each level, and a row for each chosen path. A shorter one is filled up with empty names."""
    split = [path.split(_BETWEEN_LEVELS) for path in paths.tolist()]
    depth = max(map(len, split))
    return np.array([each + [""] * (depth - len(each)) for each in split])[chosen]


def _is_continuous(label: object) -> bool:
    return isinstance(label, float) and not label.is_integer()
