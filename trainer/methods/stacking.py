"""Fits the scorer's two stages on held-out evidence.

Categories are too many and too small to fit one by one. So the weights are fitted for ever narrower
groups, each drawn toward those of the group around it.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...dsl.arrays import Array, Lists
from ...dsl.engine.evidence import BEST, CUES, Evidence
from ...dsl.engine.stack import FEATURES, own_features
from ...dsl.folder.weights import Weights, default_weights
from ..evaluation import are_true
from ..running.workers import Workers
from .learned import LearnedCues
from .logistic import fit_logistic
from .sample import Sample
from .trial import Scored, Trial

_BIAS, _RULE = FEATURES.index("bias"), FEATURES.index("rule")
_FITTED = ("offset", *FEATURES)  # the offset's part goes into the category's bias
# Without data, a rule that fires gives its confidence, and cues reach even odds at the SVM's own boundary.
_PRIOR = np.array(
    [
        {"offset": 5, "bias": -5, "confidence": 1, "more_rules": 0.5, "cues": 2, "damped_cues": 4.5}.get(name, 0.0)
        for name in _FITTED
    ]
)
# More evidence must never lower a score, or people could not reason about their edits.
_NOT_NEGATIVE = np.isin(_FITTED, ("confidence", "more_rules", "cues", "damped_cues"))
_BANDS = np.array([2, 3, 5, 10, 20, 50, 200])  # of a category's number of documents
_RARE = 3
_OWN_FIT_FROM = 20  # documents
_PULLS = (1.0, 1.0, 5.0, 20.0)  # toward the prior, and then toward each wider group
_PLAIN_ROWS = 16  # that are kept for each document
_STAGE = "Fitting the scorer"


class Fitted(NamedTuple):
    """What the scorer must know of the rules and cues that were learned from one sample."""

    sizes: Array
    shares: Array
    offsets: Array  # by category: what is added to the sum of its cues
    groups: Array  # by category, from the widest group to the narrowest

    @staticmethod
    def of(sample: Sample, cues: Sequence[LearnedCues]) -> "Fitted":
        sizes, taxonomy = sample.sizes, sample.taxonomy
        given = sample.own_sizes
        kinds = [bool(a) + 2 * bool(b) for a, b in zip(taxonomy.parents, taxonomy.children, strict=True)]
        own = np.where(sizes >= _OWN_FIT_FROM, np.arange(len(sizes)), -1)
        groups = np.stack([sizes < _RARE, kinds, np.digitize(sizes, _BANDS), own], axis=1).astype(np.int32)
        return Fitted(sizes, given / np.maximum(sizes, 1), np.array([each.offset for each in cues]), groups)


class _Rows(NamedTuple):
    features: Array
    is_true: Array
    counts: Array
    groups: Array


_Model = dict[tuple[int, ...], Array]


def fit_stack(
    trials: Sequence[tuple[Trial, Fitted]], workers: Workers, with_relatives: bool
) -> Callable[[Fitted], Weights]:
    """Returns what gives the weights for any sample's rules and cues."""
    workers.report(_STAGE, 0)
    rows = [part for trial, fitted in trials for part in trial.evidence(workers, partial(_own_rows, fitted))]
    belief = _fit(rows, len(_PULLS) - 1, workers)
    workers.report(_STAGE, 0.4 if with_relatives else 1)
    if not with_relatives:
        return lambda fitted: _weights(fitted, belief, belief)
    rows = [
        part
        for trial, fitted in trials
        for part in trial.scored(workers, _weights(fitted, belief, belief), partial(_stack_rows, fitted))
    ]
    stack = _fit(rows, len(_PULLS), workers)
    workers.report(_STAGE, 1)
    return lambda fitted: _weights(fitted, belief, stack)


def _own_rows(fitted: Fitted, evidence: Evidence, true: Lists) -> _Rows:
    starts, categories, values = evidence
    is_true = are_true(Lists(starts, categories), true)
    is_plain = (values[:, BEST] == 0) & (values[:, CUES] + fitted.offsets[categories] < 0.25)
    kept, counts = _thinned(is_plain & ~is_true, len(starts) - 1)
    return _rows(own_features(values[kept]), categories[kept], is_true[kept], counts, fitted)


def _stack_rows(fitted: Fitted, scored: Scored) -> _Rows:
    (starts, categories, scores), features, is_true = scored
    kept, counts = _thinned((scores < 0.02) & ~is_true, len(starts) - 1)
    return _rows(features[kept], categories[kept], is_true[kept], counts, fitted)


def _thinned(is_plain: Array, documents: int) -> tuple[Array, Array]:
    """The rows to keep, and how many each counts for. Of the plainly negative ones, a sample will do."""
    step = max(1.0, np.count_nonzero(is_plain) / (_PLAIN_ROWS * documents))
    kept = np.flatnonzero(~is_plain | (np.random.default_rng(len(is_plain)).random(len(is_plain)) * step < 1))
    return kept, np.where(is_plain[kept], step, 1.0)


def _rows(features: Array, categories: Array, is_true: Array, counts: Array, fitted: Fitted) -> _Rows:
    # Rows with and without a fired rule get an intercept each, so that the many without cannot drown the few with.
    features[:, _BIAS] -= features[:, _RULE]
    columns = np.insert(features, 0, fitted.offsets[categories], axis=1), is_true, counts, fitted.groups[categories]
    is_seen = fitted.sizes[categories] > 0
    return _Rows(*(column[is_seen] for column in columns))


def _fit(parts: list[_Rows], depth: int, workers: Workers) -> _Model:
    groups = np.concatenate([part.groups for part in parts])
    order = np.argsort(
        np.ravel_multi_index(tuple(groups.T + 1), tuple(groups.max(axis=0, initial=0) + 2)), kind="stable"
    )

    def column(i: int) -> Array:
        return np.concatenate([part[i] for part in parts]).take(order, axis=0)

    rows = _Rows(*workers.map(column, range(len(_Rows._fields))))
    model: _Model = {(): _PRIOR[: rows.features.shape[1]]}
    for level in range(1, depth + 1 if len(order) else 0):
        model |= _fit_level(rows, level, model, workers)
    return model


def _fit_level(rows: _Rows, level: int, wider: _Model, workers: Workers) -> _Model:
    firsts = np.unique(np.concatenate([np.flatnonzero(np.diff(each, prepend=-2)) for each in rows.groups.T[:level]]))
    bounds, groups = np.append(firsts, len(rows.groups)), list(map(tuple, rows.groups[firsts, :level].tolist()))

    def fit(i: int) -> Array:
        members, prior = slice(bounds[i], bounds[i + 1]), wider[groups[i][:-1]]
        cases = rows.features[members], rows.is_true[members], rows.counts[members]
        helpers = workers if len(cases[0]) * 2 * workers.jobs > len(rows.groups) else None  # or it would end last
        return _fit_monotone(cases, prior, _PULLS[level - 1], helpers) if groups[i][-1] >= 0 else prior

    return dict(zip(groups, workers.map(fit, range(len(groups))), strict=True))


def _fit_monotone(cases: tuple[Array, Array, Array], prior: Array, pull: float, workers: Workers | None) -> Array:
    """A weight that comes out negative and may not is pinned to zero, and the others are fitted again."""
    is_pinned, weights = np.zeros(len(prior), bool), prior
    while True:
        start = np.where(is_pinned, 0, weights)
        weights = fit_logistic(*cases, np.where(is_pinned, 0, prior), np.where(is_pinned, 1e9, pull), start, workers)
        weights[is_pinned] = 0
        is_wrong = _NOT_NEGATIVE[: len(prior)] & (weights < 0)
        if not is_wrong.any():
            return weights
        is_pinned |= is_wrong


def _weights(fitted: Fitted, belief: _Model, stack: _Model) -> Weights:
    """A category without documents is left unseen, so that its rules tag at their confidence."""
    weights = default_weights(len(fitted.sizes), True)
    weights.seen[:], weights.shares[:] = fitted.sizes > 0, fitted.shares
    for model, table in ((belief, weights.belief), (stack, weights.stack)):
        fits = np.array([_narrowest(model, tuple(group)) for group in fitted.groups.tolist()])
        table[:, : fits.shape[1] - 1] = fits[:, 1:]
        table[:, _RULE] -= table[:, _BIAS]
        table[:, _BIAS] += fits[:, 0] * fitted.offsets
    np.round(weights.table, 2, out=weights.table)
    return weights


def _narrowest(model: _Model, group: tuple[int, ...]) -> Array:
    while group not in model:
        group = group[:-1]
    return model[group]
