"""Logistic regression on a few features, drawn toward given weights."""

import numpy as np

from ...corpus.parallel.workers import Workers
from ...dsl.native.arrays import Array
from ...dsl.native.jit import kernel

FREE, NOT_NEGATIVE, NOT_POSITIVE, FIXED = 0, 1, -1, 2  # what a weight may be; a fixed one keeps its prior

_MAX_ITER, _TOL = 100, 1e-3  # Newton steps, and the gain in log-likelihood that ends them
_PIECE = 1 << 15  # rows


def fit_logistic(
    features: Array,
    positives: Array,
    totals: Array,
    prior: Array,
    l2_strength: float,
    bounds: Array | int = FREE,
    start: Array | None = None,
    workers: Workers | None = None,
) -> Array:
    """The most probable weights, where each row stands for `totals` cases of which `positives` are positive.

    Each weight has a normal prior with mean `prior` and precision `l2_strength`, and stays within its `bounds`. No BLAS
    sums the rows, so the result does not depend on the number of threads.
    """
    rows = np.ascontiguousarray(features, np.float64), positives.astype(np.float64), totals.astype(np.float64)
    is_fixed = np.broadcast_to(bounds, prior.shape) == FIXED
    signs = np.where(is_fixed, 0, bounds)

    def at(weights: Array) -> tuple[float, Array, Array]:
        def of_piece(first: int) -> tuple[float, Array, Array]:
            piece = slice(first, first + _PIECE)
            return _derivatives(rows[0][piece], rows[1][piece], rows[2][piece], weights)

        pieces = (workers.map if workers else map)(of_piece, range(0, len(features) + 1, _PIECE))
        loss, gradient, curvature = map(sum, zip(*pieces, strict=True))
        away = weights - prior
        loss += l2_strength * (away**2).sum() / 2
        return loss, gradient + l2_strength * away, curvature + l2_strength * np.eye(len(prior))

    weights = (prior if start is None else start).astype(np.float64)
    loss, gradient, curvature = at(weights)
    for _ in range(_MAX_ITER):
        step = _newton_step(weights, gradient, curvature, signs, is_fixed)
        if step @ gradient < _TOL:
            return weights - step
        while (tried := at(weights - step))[0] > loss:
            step /= 4
        weights, (loss, gradient, curvature) = weights - step, tried
    return weights


def _newton_step(weights: Array, gradient: Array, curvature: Array, signs: Array, is_fixed: Array) -> Array:
    """The step to the lowest point of the loss's parabola at which no weight has the wrong sign."""
    is_held, step = is_fixed | ((signs != 0) & (weights == 0) & (signs * gradient > 0)), np.zeros(len(weights))
    while True:
        free, best = np.flatnonzero(~is_held), step.copy()
        best[free] += np.linalg.solve(curvature[free][:, free], (gradient - curvature @ step)[free])
        if not len(wrong := np.flatnonzero(signs * (weights - best) < 0)):
            return best
        shares = (weights - step)[wrong] / (best - step)[wrong]
        first = wrong[shares.argmin()]
        step += shares.min() * (best - step)
        step[first], is_held[first] = weights[first], True


@kernel
def _derivatives(features: Array, positives: Array, totals: Array, weights: Array) -> tuple[float, Array, Array]:
    """The curvature is summed four rows at a time, which saves most of its stores."""
    size = len(weights)
    loss, gradient, curvature, spreads = 0.0, np.zeros(size), np.zeros((size, size)), np.zeros(len(features) + 3)
    for row in range(len(features)):
        x, log_odds = features[row], 0.0
        for i in range(size):
            log_odds += x[i] * weights[i]
        lesser = np.exp(-abs(log_odds))
        chance = (1.0 if log_odds > 0 else lesser) / (1 + lesser)
        loss += totals[row] * (max(log_odds, 0.0) + np.log1p(lesser)) - positives[row] * log_odds
        excess, spreads[row] = totals[row] * chance - positives[row], totals[row] * chance * (1 - chance)
        for i in range(size):
            gradient[i] += excess * x[i]
    last = len(features) - 1
    for row in range(0, len(features), 4):
        a = features[row]
        b = features[min(row + 1, last)]
        c = features[min(row + 2, last)]
        d = features[min(row + 3, last)]
        for i in range(size):
            p, q, r, s = spreads[row] * a[i], spreads[row + 1] * b[i], spreads[row + 2] * c[i], spreads[row + 3] * d[i]
            for j in range(i + 1):
                curvature[i, j] += p * a[j] + q * b[j] + r * c[j] + s * d[j]
    for i in range(size):
        for j in range(i):
            curvature[j, i] = curvature[i, j]
    return loss, gradient, curvature
