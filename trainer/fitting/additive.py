"""Fits an additive scorer that turns each category's sum of cues into a score, without its relatives."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ...corpus.evaluation.measures import are_true
from ...corpus.parallel.workers import Workers
from ...dsl.engine.evidence import BEST, CUES, Evidence
from ...dsl.engine.stack import OWN_FEATURES, own_features
from ...dsl.folder.weights import ADDITIVE, Weights, default_weights
from ...dsl.native.arrays import Lists
from .grouped_fit import L2_STRENGTHS, FitRows, Fitted, GroupedModel, fit_groups, thinned
from .logistic import FREE, NOT_NEGATIVE
from .trial import Trial

_BIAS, _RULE = OWN_FEATURES.index("bias"), OWN_FEATURES.index("rule")
_FITTED = ("offset", *OWN_FEATURES)  # the offset's part goes into the category's bias
# Without data, a rule that fires gives its confidence, and cues reach even odds at the SVM's own boundary.
_PRIOR = {"offset": 5, "bias": -5, "confidence": 1, "more_rules": 0.5, "cues": 2, "damped_cues": 4.5}
# More evidence must never lower a score, or people could not reason about their edits.
_BOUNDS = np.where(np.isin(_FITTED, ("confidence", "more_rules", "cues", "damped_cues")), NOT_NEGATIVE, FREE)


def fit_additive(trials: Sequence[tuple[Trial, Fitted]], workers: Workers) -> Callable[[Fitted], Weights]:
    """Returns what gives the weights for any sample's cues."""
    workers.report("Fitting the scorer", 0)
    rows = [part for trial, fitted in trials for part in trial.evidence(workers, ADDITIVE, partial(_rows, fitted))]
    prior = np.array([_PRIOR.get(name, 0.0) for name in _FITTED])
    model = fit_groups(rows, prior, _BOUNDS, len(L2_STRENGTHS) - 1, workers)
    workers.report("Fitting the scorer", 1)
    return partial(_weights, model)


def _rows(fitted: Fitted, evidence: Evidence, true: Lists) -> FitRows:
    starts, categories, values = evidence
    is_true = are_true(Lists(starts, categories), true)
    is_plain = (values[:, BEST] == 0) & (values[:, CUES] + fitted.offsets[categories] < 0.25)
    kept, counts = thinned(is_plain & ~is_true, len(starts) - 1)
    features, categories = own_features(values[kept]), categories[kept]
    # FitRows with and without a fired rule get an intercept each, so that the many without cannot drown the few with.
    features[:, _BIAS] -= features[:, _RULE]
    features = np.insert(features, 0, fitted.offsets[categories], axis=1)
    rows = FitRows(features, is_true[kept], counts, fitted.groups[categories])
    return FitRows(*(each[fitted.seen[categories]] for each in rows))


def _weights(model: GroupedModel, fitted: Fitted) -> Weights:
    weights, fits = default_weights(len(fitted.sizes), True), model.weights(fitted)
    weights.seen[:], weights.shares[:] = fitted.seen, fitted.shares
    for table in (weights.belief, weights.stack):
        table[:, : len(OWN_FEATURES)] = fits[:, 1:]
        table[:, _RULE] -= table[:, _BIAS]
        table[:, _BIAS] += fits[:, 0] * fitted.offsets
    np.round(weights.table, 2, out=weights.table)
    return weights
