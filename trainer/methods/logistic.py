"""Logistic regression on a few features, drawn toward given weights."""

import numpy as np

from ...dsl.arrays import Array
from ...dsl.jit import kernel
from ..running.workers import Workers

_MOST_STEPS = 50
_PIECE = 1 << 15  # rows


def fit_logistic(
    features: Array,
    positives: Array,
    totals: Array,
    prior: Array,
    pull: float | Array,
    start: Array | None = None,
    workers: Workers | None = None,
) -> Array:
    """The most probable weights, where each row stands for `totals` cases of which `positives` are positive.

    Each weight has a normal prior with mean `prior` and precision `pull`. No BLAS sums the rows, so the
    result does not depend on the number of threads.
    """
    rows = np.ascontiguousarray(features, np.float64), positives.astype(np.float64), totals.astype(np.float64)
    pull = np.broadcast_to(pull, prior.shape)

    def at(weights: Array) -> tuple[float, Array, Array]:
        def of_piece(first: int) -> tuple[float, Array, Array]:
            piece = slice(first, first + _PIECE)
            return _derivatives(rows[0][piece], rows[1][piece], rows[2][piece], weights)

        pieces = (workers.map if workers else map)(of_piece, range(0, len(features) + 1, _PIECE))
        loss, gradient, curvature = map(sum, zip(*pieces, strict=True))
        away = weights - prior
        return loss + (pull * away**2).sum() / 2, gradient + pull * away, curvature + np.diag(pull)

    weights = (prior if start is None else start).astype(np.float64)
    loss, gradient, curvature = at(weights)
    for _ in range(_MOST_STEPS):
        step = np.linalg.solve(curvature, gradient)
        if step @ gradient < 1e-2:
            return weights - step
        while (tried := at(weights - step))[0] > loss:
            step /= 4
        weights, (loss, gradient, curvature) = weights - step, tried
    return weights


@kernel
def _derivatives(features: Array, positives: Array, totals: Array, weights: Array) -> tuple[float, Array, Array]:
    size = len(weights)
    loss, gradient, curvature = 0.0, np.zeros(size), np.zeros((size, size))
    for row in range(len(features)):
        x, log_odds = features[row], 0.0
        for i in range(size):
            log_odds += x[i] * weights[i]
        lesser = np.exp(-abs(log_odds))
        chance = (1.0 if log_odds > 0 else lesser) / (1 + lesser)
        loss += totals[row] * (max(log_odds, 0.0) + np.log1p(lesser)) - positives[row] * log_odds
        excess, spread = totals[row] * chance - positives[row], totals[row] * chance * (1 - chance)
        for i in range(size):
            gradient[i] += excess * x[i]
            if x[i] != 0:
                for j in range(size):
                    curvature[i, j] += spread * x[i] * x[j]
    return loss, gradient, curvature
