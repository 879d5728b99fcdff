"""Fits the scorer's two stages on held-out evidence.

Categories are too many and too small to fit one by one. So the weights are fitted for ever narrower
groups, each drawn toward those of the group around it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...dsl.arrays import Array, Lists
from ...dsl.engine.stack import FEATURES, OWN_FEATURES, own_features
from ...dsl.folder.weights import Weights, default_weights
from ..evaluation import are_true
from .learned import LearnedCues
from .logistic import fit_logistic
from .sample import Sample
from .trial import Trial

_BIAS, _RULE, _CUES = (FEATURES.index(name) for name in ("bias", "rule", "cues"))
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
_THINNING = 16  # of rows that are plainly negative, one in so many is kept, to count for all


class Fitted(NamedTuple):
    """What the scorer must know of the rules and cues that were learned from one sample."""

    sizes: Array
    shares: Array
    offsets: Array  # by category: what is added to the sum of its cues
    groups: Array  # by category, from the widest group to the narrowest

    @staticmethod
    def of(sample: Sample, cues: Sequence[LearnedCues]) -> "Fitted":
        sizes, taxonomy = sample.sizes, sample.taxonomy
        given = np.bincount(sample.labels.given.items, minlength=len(sizes))
        kinds = [bool(a) + 2 * bool(b) for a, b in zip(taxonomy.parents, taxonomy.children, strict=True)]
        own = np.where(sizes >= _OWN_FIT_FROM, np.arange(len(sizes)), -1)
        groups = np.stack([sizes < _RARE, kinds, np.digitize(sizes, _BANDS), own], axis=1)
        return Fitted(sizes, given / np.maximum(sizes, 1), np.array([each.offset for each in cues]), groups)


class _Rows(NamedTuple):
    features: Array
    is_true: Array
    counts: Array
    groups: Array


_Model = dict[tuple[int, ...], Array]


def fit_stack(trials: Sequence[tuple[Trial, Fitted]], report: Callable[[float], None]) -> Callable[[Fitted], Weights]:
    """Returns what gives the weights for any sample's rules and cues."""
    report(0)
    belief = _fit((rows for trial, fitted in trials for rows in _own_rows(trial, fitted)), len(OWN_FEATURES), 3)
    report(0.4)
    believing = ((trial, fitted, _weights(fitted, belief, belief)) for trial, fitted in trials)
    stack = _fit((rows for each in believing for rows in _stack_rows(*each)), len(FEATURES), len(_PULLS))
    report(1)
    return lambda fitted: _weights(fitted, belief, stack)


def _own_rows(trial: Trial, fitted: Fitted) -> Iterator[_Rows]:
    for (starts, categories, values), true in trial.evidence():
        features, is_true = own_features(values), are_true(Lists(starts, categories), true)
        is_plain = (features[:, _RULE] == 0) & (features[:, _CUES] + fitted.offsets[categories] < 0.25)
        yield _rows(features, categories, is_true, is_plain, fitted)


def _stack_rows(trial: Trial, fitted: Fitted, weights: Weights) -> Iterator[_Rows]:
    for scores, features, is_true in trial.scored(weights):
        yield _rows(features, scores.categories, is_true, scores.scores < 0.02, fitted)


def _rows(features: Array, categories: Array, is_true: Array, is_plain: Array, fitted: Fitted) -> _Rows:
    is_thinned = is_plain & ~is_true
    is_drawn = np.random.default_rng(len(categories)).integers(_THINNING, size=len(categories)) == 0
    kept = np.flatnonzero((~is_thinned | is_drawn) & (fitted.sizes[categories] > 0))
    features, categories = features[kept], categories[kept]
    # Rows with and without a fired rule get an intercept each, so that the many without cannot drown the few with.
    features[:, _BIAS] -= features[:, _RULE]
    features = np.insert(features, 0, fitted.offsets[categories], axis=1)
    return _Rows(features, is_true[kept], np.where(is_thinned[kept], _THINNING, 1), fitted.groups[categories])


def _fit(parts: Iterable[_Rows], width: int, depth: int) -> _Model:
    rows = _Rows(*map(np.concatenate, zip(*parts, strict=True)))
    order = np.lexsort(rows.groups.T[::-1])
    features, is_true, counts, groups = (column[order] for column in rows)
    model: _Model = {(): _PRIOR[: 1 + width]}
    for level in range(1, depth + 1):
        firsts = np.flatnonzero(np.diff(groups[:, :level], axis=0, prepend=-2).any(axis=1)).tolist()
        for first, end in zip(firsts, [*firsts[1:], len(groups)], strict=False):
            group = tuple(groups[first, :level].tolist())
            if group[-1] >= 0:
                members = slice(first, end)
                cases = features[members], is_true[members], counts[members]
                model[group] = _fit_monotone(cases, model[group[:-1]], _PULLS[level - 1])
    return model


def _fit_monotone(cases: tuple[Array, Array, Array], prior: Array, pull: float) -> Array:
    """A weight that comes out negative and may not is pinned to zero, and the others are fitted again."""
    is_pinned = np.zeros(len(prior), bool)
    while True:
        weights = fit_logistic(*cases, np.where(is_pinned, 0, prior), np.where(is_pinned, 1e9, pull))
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
