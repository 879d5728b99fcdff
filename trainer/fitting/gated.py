"""Fits the gated scorer on held-out documents: first each category's belief, and then its score."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...corpus.parallel.workers import Workers
from ...dsl.engine.gated import FEATURES, OWN_FEATURES
from ...dsl.engine.proposals import CONFIDENCE
from ...dsl.folder.weights import GATED, Weights, default_weights
from ...dsl.native.arrays import Array
from .grouped_fit import L2_STRENGTHS, FitRows, Fitted, fit_groups, thinned
from .logistic import FIXED, FREE, NOT_NEGATIVE, NOT_POSITIVE
from .trial import Scored, Trial

_STAGE = "Fitting the scorer"
_FITTED = FEATURES[: FEATURES.index("claim")]
# These are constant within a category, so their part goes into its bias.
_CONSTANTS = ("offset", "size")
# These are about what real corpora give. They stand where a corpus has few held-out documents.
_STEEPNESS = 4.0  # in log-odds, of an SVM's margin and of another category's belief
_PRIOR = {"bias": -2.0, "confidence": 0.5, "cues": 1.0, "rivals": -_STEEPNESS}
_PRIOR |= dict.fromkeys(("damped_cues", "offset", "descendant"), _STEEPNESS)
# More evidence must never lower a score, nor a rival raise it, or people could not reason about their edits.
_BOUNDS = dict.fromkeys(("bias", "length", "inherited", *_CONSTANTS), FREE)
_BOUNDS |= dict.fromkeys(("rivals", "damped_rivals"), NOT_POSITIVE)
_MODEL_LABEL = 0.25  # what a document with a model's labels counts for, since the model is too sure of them
_PLAIN = 0.03  # a wrong proposal with a lower score teaches little, so a sample of those will do


def fit_scorer(
    final: Fitted, trials: Sequence[tuple[Trial, Fitted]], has_cues: bool, decision: str, workers: Workers
) -> tuple[Weights, list[tuple[Trial, Weights]]]:
    """The weights for the final cues, and each trial with the weights for its own."""
    everyone = [*(fitted for _, fitted in trials), final]
    # Beside cues, further rules say nothing new; and the final model has more of them than those that are fitted here.
    limits = _BOUNDS | ({"more_rules": FIXED} if has_cues else {})
    weights = list(map(_prior_weights, everyone))
    for stage, names in enumerate((OWN_FEATURES, _FITTED)):
        workers.report(_STAGE, stage / 2)
        rows = [
            part
            for (trial, fitted), own in zip(trials, weights, strict=False)
            for part in trial.scored(workers, own, partial(_rows, fitted, _constants(fitted), len(names)), decision)
        ]
        bounds = np.array([limits.get(name, NOT_NEGATIVE) for name in (*names, *_CONSTANTS)])
        model = fit_groups(rows, _prior((*names, *_CONSTANTS)), bounds, len(L2_STRENGTHS) - 1 + stage, workers)
        for fitted, own in zip(everyone, weights, strict=True):
            coefficients, table = model.weights(fitted), own.stack if stage else own.belief
            coefficients[:, 0] += (coefficients[:, len(names) :] * _constants(fitted)).sum(axis=1)
            table[:, : len(names)] = coefficients[:, : len(names)].round(2)
    workers.report(_STAGE, 1)
    return weights[-1], [(trial, own) for (trial, _), own in zip(trials, weights, strict=False)]


def _prior(names: Sequence[str]) -> Array:
    return np.array([_PRIOR.get(name, 0.0) for name in names])


def _prior_weights(fitted: Fitted) -> Weights:
    weights = default_weights(len(fitted.seen), True, GATED)
    weights.seen[:], weights.shares[:] = fitted.seen, np.ceil(fitted.shares * 100) / 100
    weights.stack[:, : len(_FITTED)], weights.belief[:] = _prior(_FITTED), _prior(OWN_FEATURES)
    return weights


def _constants(fitted: Fitted) -> Array:
    return np.c_[fitted.offsets, np.log1p(fitted.sizes)]


def _rows(fitted: Fitted, constants: Array, width: int, scored: Scored) -> FitRows:
    """A belief is fitted only where one of the category's own rules fired."""
    starts, categories, scores = scored.scores
    kept, counts = thinned((scores < _PLAIN) & ~scored.is_true, len(starts) - 1)
    is_used = fitted.seen[categories[kept]] & (scores[kept] > 0)
    is_used &= (scored.evidence[kept, CONFIDENCE] > 0) | (width > len(OWN_FEATURES))
    kept, counts = kept[is_used], counts[is_used] * np.where(scored.is_real[kept[is_used]], 1, _MODEL_LABEL)
    features = np.c_[scored.features[kept, :width], constants[categories[kept]]]
    return FitRows(features, scored.is_true[kept], counts, fitted.groups[categories[kept]])
