"""Catch-all rules, for broad categories of which many documents have no telling word.

The rule `(*)` proposes its category for every document, at a low confidence, so that cues can decide.
"""

from collections.abc import Sequence

import numpy as np

from ....dsl.engine.evidence import Evidence
from ....dsl.folder.weights import RULES_FIRST
from ....dsl.native.arrays import Array, Lists
from ...evaluation.measures import are_true
from ...fitting.trial import Trial
from ...running.workers import Workers
from ...stages.sample import Sample, Split
from .sifting import Rules

_LEAST_MISSED, _LEAST_MISSED_SHARE = 20, 0.1  # of the category's held-out documents, those on which no rule fired
# That a document on which no rule fires is in the category. A catch-all has no rivals, which matters less where
# documents have several labels, so this is divided by their mean number.
_LEAST_CHANCE, _MOST_LABELS = 0.03, 3
_LEAST_CONFIDENCE = 0.3  # beside a catch-all, a weaker rule proposes nothing new, and its term does better as a cue


def find_catch_alls(sample: Sample, splits: Sequence[Split], rules: Sequence[Rules], workers: Workers) -> Array:
    """By category: the confidence of the catch-all that it needs, or 0. `rules` are those of each split."""
    count = len(sample.sizes)
    missed = np.sum([split.held_out.sizes for split in splits], axis=0)
    least = np.maximum(_LEAST_MISSED, _LEAST_MISSED_SHARE * missed)
    documents = sum(len(split.held_out) for split in splits)
    unproposed, confidences = np.full(count, documents), np.zeros(count)
    if np.max(missed, initial=0) < _LEAST_MISSED:
        return confidences

    def outcomes(proposals: Evidence, true: Lists) -> tuple[Array, Array]:
        return proposals.categories, proposals.categories[are_true(Lists(*proposals[:2]), true)]

    for split, each in zip(splits, rules, strict=True):
        for proposed, right in Trial(each.by_category(count), (), split.held_out).evidence(
            workers, RULES_FIRST, outcomes
        ):
            unproposed = unproposed - np.bincount(proposed, minlength=count)
            missed = missed - np.bincount(right, minlength=count)
    chances, above = missed / np.maximum(unproposed, 1), set[int]()
    least_chance = _LEAST_CHANCE / np.clip(sample.own_sizes.sum() / len(sample), 1, _MOST_LABELS)
    is_near = (missed >= least / 2) & (chances >= least_chance / 2)
    for category in sorted(np.flatnonzero(is_near).tolist(), key=lambda each: -sample.taxonomy.levels[each]):
        guide = sample.guide(category)
        # Documents that a rejected rule used to reach are no reason to propose the category for all.
        is_new = missed[category] >= least[category] and chances[category] >= least_chance and not len(guide.struck)
        is_needed = is_new or () in guide.standing
        if is_needed and category not in above and not (guide.is_manual or guide.forbids(())):
            confidences[category] = chances[category]
            above |= sample.taxonomy.with_ancestors([category])
    return confidences


def with_catch_alls(rules: Rules, confidences: Array, sample: Sample) -> Rules:
    """The rules, with a catch-all in place of the weak ones in each category that has a confidence for one."""
    is_kept = (confidences[rules.categories] == 0) | (rules.confidences >= _LEAST_CONFIDENCE) | rules.is_name
    for i in np.flatnonzero(~is_kept).tolist():
        guide = sample.guide(int(rules.categories[i]))
        is_kept[i] |= rules.literals[i] in guide.pinned
        is_kept[i] |= rules.literals[i] in guide.standing and rules.confidences[i] >= _LEAST_CONFIDENCE / 2
    rules, categories = rules.take(np.flatnonzero(is_kept)), np.flatnonzero(confidences)
    counts = np.c_[sample.sizes[categories], len(sample) - sample.sizes[categories]]
    no_traits = np.zeros((len(categories), rules.traits.shape[1]))
    new = categories, counts, confidences[categories], no_traits, np.zeros(len(categories), bool)
    joined = Rules(rules.literals + [()] * len(categories), *map(np.concatenate, zip(rules[1:], new, strict=True)))
    return joined.take(np.argsort(joined.categories, kind="stable"))
