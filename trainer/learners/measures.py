"""BOOLLEAR's measurements."""

import numpy as np

from ...dsl.native.arrays import Array
from ...dsl.native.intrinsics import unsigned
from ...dsl.native.jit import inline


def entropy_table(documents: int) -> Array:
    """n ln n for each possible count."""
    counts = np.arange(documents + 1, dtype=np.float64)
    return counts * np.log(np.maximum(counts, 1))


@inline
def g_score(tp: int, fp: int, positives: int, negatives: int, n_ln_n: Array) -> float:
    """The paper's 2 Σ O ln(O / E), with the logarithms multiplied out."""
    fn, tn = positives - tp, negatives - fp
    cells = n_ln_n[unsigned(tp)] + n_ln_n[unsigned(fp)] + n_ln_n[unsigned(fn)] + n_ln_n[unsigned(tn)]
    rows = n_ln_n[unsigned(tp + fp)] + n_ln_n[unsigned(fn + tn)]
    columns = n_ln_n[unsigned(positives)] + n_ln_n[unsigned(negatives)]
    return 2 * (cells - rows - columns + n_ln_n[unsigned(positives + negatives)])


@inline
def smoothed_precision(tp: int, fp: int, prior: float, m: float) -> float:
    return (tp + prior * m) / (tp + fp + m)


@inline
def f1(tp: int, fp: int, positives: int) -> float:
    return 2 * tp / (tp + fp + positives)
