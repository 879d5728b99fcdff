"""The trainer's numerical kernels, against slow references."""

import random

import numpy as np
import pytest
from scipy.optimize import minimize

from taxorule.dsl.folder.taxonomy import Edge, build_taxonomy
from taxorule.trainer.corpus.document import Document
from taxorule.trainer.fitting.logistic import FIXED, FREE, NOT_NEGATIVE, NOT_POSITIVE, fit_logistic
from taxorule.trainer.methods.registry import options_of
from taxorule.trainer.methods.stacked.reach import Reach
from taxorule.trainer.running.workers import Workers
from taxorule.trainer.training.run import plain_sample
from tests.folders import TOPICS, news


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
def test_a_parents_rule_gains_the_documents_that_no_descendants_rule_and_no_earlier_one_matches(seed):
    documents = [Document(each["id"], each["text"], tuple(each["labels"])) for each in news(150, seed)]
    edges = [Edge("all"), Edge("some", "all"), *(Edge(topic, ("all", "some")[i % 2]) for i, topic in enumerate(TOPICS))]
    rng, taxonomy = random.Random(seed), build_taxonomy(edges, "")
    sample = plain_sample(documents, taxonomy, options_of(), Workers())
    starts, items = sample.matrix.rows
    rows = [set(items[starts[d] : starts[d + 1]].tolist()) for d in range(len(sample))]
    terms = [term for row in rows for term in row]
    rules = [(rng.choice(terms), *(rng.choice([t, ~t]) for t in rng.sample(terms, n % 3))) for n in range(24)]
    owners = np.array(sorted(rng.choices(range(len(taxonomy.ids)), k=len(rules))))
    is_wanted = np.array([rng.random() < 0.9 for _ in rules])
    is_kept = is_wanted & np.array([rng.random() < 0.7 for _ in rules])
    expected = np.full(len(rules), np.inf)
    for category in range(len(taxonomy.ids)):
        below = np.flatnonzero(is_kept & np.isin(owners, list(taxonomy.with_descendants(category) - {category})))
        waiting = set(sample.positives(category).tolist())
        for i in [*below, *np.flatnonzero(is_kept & (owners == category))]:
            matched = {d for d in waiting if all(t in rows[d] if t >= 0 else ~t not in rows[d] for t in rules[i])}
            waiting -= matched
            if owners[i] == category:
                expected[i] = len(matched)
    assert Reach(sample, rules, is_wanted).gains(owners, is_kept, is_kept).tolist() == expected.tolist()
