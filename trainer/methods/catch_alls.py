"""Catch-all rules, for broad categories of which many documents have no telling word.

The rule `(*)` proposes its category for every document, at a low confidence, so that cues can decide.
"""

from collections.abc import Sequence

import numpy as np

from ...dsl.arrays import Array, Lists
from ...dsl.engine.evidence import Evidence
from ..evaluation import are_true
from ..running.workers import Workers
from .sample import Sample, Split
from .sifting import Rules
from .trial import Trial

_LEAST_MISSED = 20  # held-out documents of the category on which no rule fired
_LEAST_CHANCE = 0.03  # that a document on which no rule fires is in the category


def find_catch_alls(sample: Sample, splits: Sequence[Split], rules: Sequence[Rules], workers: Workers) -> Array:
    """By category: the confidence of the catch-all that it needs, or 0. `rules` are those of each split."""
    count = len(sample.sizes)
    missed = np.sum([split.held_out.sizes for split in splits], axis=0)
    documents = sum(len(split.held_out) for split in splits)
    unproposed, confidences = np.full(count, documents), np.zeros(count)
    if np.max(missed, initial=0) < _LEAST_MISSED:
        return confidences

    def outcomes(proposals: Evidence, true: Lists) -> tuple[Array, Array]:
        return proposals.categories, proposals.categories[are_true(Lists(*proposals[:2]), true)]

    for split, each in zip(splits, rules, strict=True):
        for proposed, right in Trial(each.by_category(count), (), split.held_out).proposals(workers, outcomes):
            unproposed, missed = (
                unproposed - np.bincount(proposed, minlength=count),
                missed - np.bincount(right, minlength=count),
            )
    chances, above = missed / np.maximum(unproposed, 1), set[int]()
    is_near = (missed >= _LEAST_MISSED / 2) & (chances >= _LEAST_CHANCE / 2)
    for category in sorted(np.flatnonzero(is_near).tolist(), key=lambda each: -sample.taxonomy.levels[each]):
        guide = sample.guide(category)
        # Documents that a rejected rule used to reach are no reason to propose the category for all.
        is_new = missed[category] >= _LEAST_MISSED and chances[category] >= _LEAST_CHANCE and not len(guide.struck)
        is_needed = is_new or () in guide.standing
        if is_needed and category not in above and not (guide.is_manual or guide.forbids(())):
            confidences[category] = chances[category]
            above |= sample.taxonomy.with_ancestors([category])
    return confidences


def with_catch_alls(rules: Rules, confidences: Array, sample: Sample) -> Rules:
    categories = np.flatnonzero(confidences)
    counts = np.c_[sample.sizes[categories], len(sample) - sample.sizes[categories]]
    new = categories, counts, confidences[categories], np.zeros((len(categories), rules.traits.shape[1]))
    joined = Rules(rules.literals + [()] * len(categories), *map(np.concatenate, zip(rules[1:], new, strict=True)))
    return joined.take(np.argsort(joined.categories, kind="stable"))
