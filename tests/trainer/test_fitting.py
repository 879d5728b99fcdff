"""The trainer's numerical kernels, against slow references."""

import random

import numpy as np
import pytest
from scipy.optimize import minimize

from taxorule.trainer.fitting.logistic import FIXED, FREE, NOT_NEGATIVE, NOT_POSITIVE, fit_logistic
from taxorule.trainer.learned import LearnedCues
from taxorule.trainer.learning.drafts import fired_on
from tests.folders import news, sample_of


@pytest.mark.parametrize("seed", range(20))
def test_a_bounded_logistic_fit_is_as_good_as_a_general_optimiser(seed):
    rng = np.random.default_rng(seed)
    features, totals = rng.normal(size=(300, 6)) + rng.normal(size=(300, 1)), rng.integers(1, 5, 300)
    positives = rng.binomial(totals, 1 / (1 + np.exp(-features @ rng.normal(size=6))))
    bounds = rng.choice([FREE, NOT_NEGATIVE, NOT_POSITIVE, FIXED], 6)
    prior = np.where(bounds == FIXED, 0.5, 0.0)
    ranges = {FREE: (-np.inf, np.inf), NOT_NEGATIVE: (0, np.inf), NOT_POSITIVE: (-np.inf, 0), FIXED: (0.5, 0.5)}
    limits = [ranges[each] for each in bounds]

    def loss(weights):
        odds = features @ weights
        return (totals * np.logaddexp(0, odds) - positives * odds).sum() + ((weights - prior) ** 2).sum()

    found = fit_logistic(features, positives, totals, prior, 2.0, bounds)
    assert all(low - 1e-9 <= weight <= high + 1e-9 for weight, (low, high) in zip(found, limits, strict=True))
    assert loss(found) <= minimize(loss, prior, bounds=limits).fun + 0.05


@pytest.mark.parametrize("seed", range(3))
def test_rules_fire_and_cues_add_up_as_in_a_dense_matrix(seed):
    rng, sample = random.Random(seed), sample_of([each["text"] for each in news(150, seed)])
    (starts, items), values = sample.matrix.rows, sample.matrix.values
    dense = np.zeros((len(sample), len(sample.terms)))
    dense[np.repeat(np.arange(len(sample)), np.diff(starts)), items] = values
    terms = items.tolist()
    rules = [(rng.choice(terms), *(rng.choice([t, ~t]) for t in rng.sample(terms, n % 3))) for n in range(24)]
    chosen, weights = np.unique(rng.sample(terms, 60)), np.zeros(len(sample.terms))
    weights[chosen] = [rng.uniform(-1, 1) for _ in chosen]
    fired, evidence, sums = fired_on(sample.members, rules, LearnedCues(chosen, weights[chosen], 0), sample)
    expected = np.array([[all((row[max(t, ~t)] > 0) == (t >= 0) for t in rule) for rule in rules] for row in dense])
    own = np.array([[sum(row[t] * weights[t] for t in rule if t >= 0) for rule in rules] for row in dense])
    assert (fired.tolist(), fired.any()) == (expected.tolist(), True)
    assert (evidence, sums) == (pytest.approx(own * expected), pytest.approx(dense @ weights))
