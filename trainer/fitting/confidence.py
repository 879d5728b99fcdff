"""Estimates each rule's precision on new documents, from how rules like it fared on held-out ones."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from ...corpus.parallel.workers import Workers
from ...dsl.native.arrays import Array
from ..indexing.sample import Sample, Split
from ..learning.drafts import NAME_WORTH, Draft, background_of, counts_of
from ..learning.rules import searchers_of
from .logistic import fit_logistic

# Where a corpus has few held-out matches, the odds stay near right / wrong. A rule with few matches was picked for its
# luck, unless it is a name, and an everyday word will soon stand in other texts too.
# These three coefficients are about what real corpora give.
_PRIOR = {"right": 1.0, "wrong": -1.0, "few matches": -2.5, "unseen name": 1.0, "everyday": -1.5}
_MOST_CASES = 10  # matches that a rule, or the prior, counts for; otherwise a few common rules would decide for all


def traits_of(drafts: Sequence[Draft], sample: Sample) -> dict[str, Array]:
    """What bears on the precision of all the drafted rules, in the order of their categories."""
    rules = [(category, rule) for category, draft in enumerate(drafts) for rule in draft.rules]
    columns = zip(*((each.counts, each.families, each.weights, each.worths) for each in drafts), strict=True)
    counts, families, weights, worths = map(np.concatenate, columns)
    (right, wrong), is_name, few = np.log(counts + 0.5).T, worths == NAME_WORTH, 1 / (1 + counts.sum(axis=1))
    named = [set(names.terms.tolist()) for names in sample.names]
    sizes = np.log1p(sample.telling_sizes[[category for category, _ in rules]])
    return {
        "intercept": np.ones(len(rules)),
        "right": right,
        "wrong": wrong,
        "copies": np.log(families + 0.5) - right,
        "few matches": few * ~is_name,
        "name": is_name,
        "unseen name": is_name * few,
        "word of the name": np.array([rule[0] in named[category] for category, rule in rules], bool) & ~is_name,
        "weight": np.log1p(np.maximum(weights, 0)) * np.sqrt(few),
        "size": (sizes - sizes.sum() / max(len(sizes), 1)) * np.sqrt(few),
        "everyday": np.log1p(background_of([rule for _, rule in rules], sample) * few) * ~is_name,
        "searched": np.array([len(rule) > 1 for _, rule in rules], bool) & ~is_name,
    }


def confidences_of(
    drafts: Sequence[list[Draft]], samples: Sequence[Sample], splits: Sequence[Split], workers: Workers
) -> list[list[Array]]:
    """For each sample and category, those of its rules. Every sample but the last is the fitted part of a split."""

    def held_out_counts(i: int) -> Array:
        searcher, held_out = searchers_of(splits[i].held_out)(), splits[i].held_out
        counts = (counts_of(d.rules, searcher, held_out, c) for c, d in enumerate(drafts[i]) if d.rules)
        return np.concatenate([np.zeros((0, 2)), *counts])

    traits = list(map(traits_of, drafts, samples))
    features = [np.stack(list(each.values()), axis=1) for each in traits]
    counts = np.concatenate(workers.map(held_out_counts, range(len(splits))))
    counts *= _MOST_CASES / np.maximum(counts.sum(axis=1, keepdims=True), _MOST_CASES)
    prior = np.array([_PRIOR.get(name, 0.0) for name in traits[0]])
    coefficients = fit_logistic(np.concatenate(features[:-1]), counts[:, 0], counts.sum(axis=1), prior, _MOST_CASES)
    chances = (expit((each * coefficients).sum(axis=1)).round(2).clip(0.01, 0.99) for each in features)
    cuts = (np.cumsum([len(draft.rules) for draft in each])[:-1] for each in drafts)
    return list(map(np.split, chances, cuts))
