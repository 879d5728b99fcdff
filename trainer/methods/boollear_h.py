"""The `boollear-h` method: a logistic regression on the rule sets of a category, a parent and a grandparent."""

from collections.abc import Iterable

import numpy as np

from ...corpus.parallel.workers import Workers
from ...dsl.engine.stack import FEATURES
from ...dsl.folder.weights import Weights, default_weights
from ...dsl.native.arrays import Array
from ..fitting.decisions import MIN_PRECISION, Decision, Judge
from ..fitting.logistic import fit_logistic
from ..fitting.trial import Scored, Trial
from ..indexing.sample import Sample, Split
from ..learned import Learned
from ..learning.boollear import Search
from ..learning.passes import Stages
from ..learning.rules import SEARCH_OPTIONS, estimated_precision, learn_rules, search_of
from ..options import DECISION, Method, Option, Options

META = Option("meta", str, "boollear-h's regression: shared (default) or per-leaf.", "shared", ("shared", "per-leaf"))

_COLUMNS = [FEATURES.index(name) for name in ("bias", "rule", "parent", "grandparent")]
_PATTERNS = np.array([[1, pattern & 1, pattern >> 1 & 1, pattern >> 2] for pattern in range(8)], np.float64)
_TRUST_IN_RULES = np.array([-4.0, 6.0, 0.0, 0.0])  # where the weights stay when the data say little
_THRESHOLDS = np.arange(10, 0, -1) * 0.05


def _train(sample: Sample, splits: Iterable[Split], options: Options, stages: Stages) -> Learned:
    search, decision, workers = search_of(options, Search()), options[DECISION] or "flat", stages.workers
    trials = [
        Trial(learn_rules(fitted, search, stages, f"Learning rules for validation {i}"), (), held_out)
        for i, (fitted, held_out) in enumerate(splits, 1)
    ]
    weights = fit_patterns(count_patterns(trials, workers), sample, options[META])
    _set_threshold(weights, _best_threshold(weights, trials, decision, options[MIN_PRECISION], workers))
    rules = learn_rules(sample, search, stages, "Learning rules")
    return Learned(rules, estimated_precision(search.m, len(sample)), (), weights, decision)


def count_patterns(trials: list[Trial], workers: Workers) -> Array:
    """By category, pattern of fired rule sets, and truth: how many held-out documents there are."""
    categories = len(trials[0].held_out.taxonomy.ids)
    everything = default_weights(categories, True)
    everything.inherits[:] = 1
    counts = np.zeros((categories, len(_PATTERNS), 2), np.int64)

    def count(scored: Scored) -> tuple[Array, Array]:
        patterns = (scored.features[:, _COLUMNS[1:]] > 0.5) @ np.array([1, 2, 4])
        cells = np.ravel_multi_index((scored.scores.categories, patterns, scored.is_true), counts.shape)
        return np.unique(cells, return_counts=True)

    for trial in trials:
        for cells, found in trial.scored(workers, everything, count):
            counts.flat[cells] += found
    # All other pairs of a document and a category have no rule fired. They keep the class balance true.
    positives = np.sum([trial.held_out.sizes for trial in trials], axis=0)
    negatives = sum(len(trial.held_out) for trial in trials) - positives
    counts[:, 0] = np.stack([negatives, positives], axis=1) - counts[:, 1:].sum(axis=1)
    return counts


def fit_patterns(counts: Array, sample: Sample, meta: str) -> Weights:
    """Roots lack two features and their children one, so each of those levels shares a model of its own."""

    def fit(cells: Array, prior: Array, l2_strength: float) -> Array:
        return fit_logistic(_PATTERNS, cells[:, 1], cells.sum(axis=1), prior, l2_strength)

    weights, depths = default_weights(len(counts), True), np.minimum(sample.taxonomy.levels, 3)
    for depth in np.unique(depths):
        members = np.flatnonzero(depths == depth)
        shared = fit(counts[members].sum(axis=0), _TRUST_IN_RULES, 0.5)
        fitted = shared if meta == "shared" else [fit(counts[category], shared, 1.0) for category in members]
        weights.stack[members[:, None], _COLUMNS] = np.round(fitted, 3)
    return weights


def _set_threshold(weights: Weights, threshold: float) -> None:
    weights.thresholds[:] = round(threshold, 4)
    without_rule = weights.stack[:, _COLUMNS[0]] + np.maximum(weights.stack[:, _COLUMNS[2:]], 0).sum(axis=1)
    weights.inherits[:] = without_rule >= np.log(threshold / (1 - threshold))


def _best_threshold(
    weights: Weights, trials: list[Trial], name: str, min_precision: float | None, workers: Workers
) -> float:
    """The highest threshold with the best held-out micro-F1, or a higher one that gives the precision."""
    _set_threshold(weights, _THRESHOLDS[-1])
    judge = Judge([(trial, weights) for trial in trials], weights, name, workers)
    decision = judge.best((Decision(name, np.full(len(weights.seen), each)) for each in _THRESHOLDS), weights.seen, 0)
    return float((judge.with_precision(decision, min_precision) if min_precision else decision).thresholds[0])


METHOD = Method("boollear-h", _train, (MIN_PRECISION, META, *SEARCH_OPTIONS.values()))
