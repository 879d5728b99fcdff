"""Honest confidences: how often rules like this one were right on documents that they were not learned from."""

from collections.abc import Sequence

import numpy as np

from ...dsl.arrays import Array
from .learned import LearnedRule, written_confidence
from .logistic import fit_logistic

# With few held-out matches, the odds stay near tp / fp, discounted since the search picked the luckiest rules.
_PRIOR = np.array([-1.0, 1.0, -1.0, 1.5, 0.0, 0.0, 0.0, 0.0, 0.0])
_MOST_MATCHES = 30  # a rule counts as at most so many cases, or a few common ones would decide for all


def rule_features(rules: Sequence[list[LearnedRule]], sizes: Array) -> Array:
    facts = [
        (rule.tp, rule.fp, rule.is_name, len(rule.literals), size)
        for each, size in zip(rules, sizes.tolist(), strict=True)
        for rule in each
    ]
    tp, fp, is_name, length, size = np.array(facts, np.float64).reshape(-1, 5).T
    right, wrong = np.log(tp + 0.5), np.log(fp + 0.5)
    columns = [np.ones(len(tp)), right, wrong, is_name, is_name * right, is_name * wrong]
    return np.stack([*columns, (1 - is_name) * (length - 1) / (tp + 1), np.log1p(size), 1 / (1 + tp + fp)], axis=1)


def fit_confidence(features: Array, held_out: Array) -> Array:
    """`held_out` has each rule's true and false matches."""
    matches = held_out.sum(axis=1)
    share = np.minimum(1, _MOST_MATCHES / np.maximum(matches, 1))
    return fit_logistic(features, held_out[:, 0] * share, matches * share, _PRIOR, 3.0)


def with_confidences(rules: Sequence[list[LearnedRule]], sizes: Array, model: Array) -> list[list[LearnedRule]]:
    chances = iter((1 / (1 + np.exp(-(rule_features(rules, sizes) * model).sum(axis=1)))).tolist())
    return [[rule._replace(confidence=written_confidence(next(chances))) for rule in each] for each in rules]
