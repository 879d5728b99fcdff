"""What to expect of a drafted rule, from how rules like it fared on documents that they were not learned from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....dsl.native.arrays import Array, row_of_each, starts_of
from ...fitting.logistic import chance_of, fit_logistic
from ...learners import tallies as tally
from ...stages.learned import Literals
from ...stages.sample import Sample
from .drafts import IS_LIKE_NAME, IS_NAME, IS_OF_NAME, Draft

# With few held-out matches, the odds stay near right / wrong, discounted since the search picked the luckiest rules.
_CONFIDENCE_PRIOR = {"bias": -1.0, "right": 1.0, "wrong": -1.0, "name": 1.5}
# And a rule is expected to reach about the share of its category that it reached in training.
_REACH_PRIOR = {"bias": -1.0, "reached": 1.0, "size": -1.0}
_MOST_CASES = 30  # a rule counts as at most so many, or a few common ones would decide for all


class Traits(NamedTuple):
    """The drafted rules of one sample, in the order of their categories."""

    rules: list[Literals]
    categories: Array
    tallies: Array
    is_name: Array
    is_akin: Array
    """Whether the rule has a word of its category's name, or a similar word."""
    columns: dict[str, Array]
    """What bears on a rule's precision."""
    order_columns: dict[str, Array]
    """What bears, besides, on how many documents it reaches that no earlier rule does."""

    def features(self, with_order: bool = False) -> Array:
        return np.stack([*self.columns.values(), *(self.order_columns.values() if with_order else ())], axis=1)


def traits_of(drafts: Sequence[Draft], sample: Sample) -> Traits:
    rules = [rule for draft in drafts for rule in draft.rules]
    starts = starts_of(np.array([len(draft.rules) for draft in drafts], np.int64))
    categories = row_of_each(starts)
    kinds, tallies, by_precision = (np.concatenate([d[i] for d in drafts]) for i in (1, 2, 3))
    tp, fp, is_name = tallies[:, tally.RIGHT], tallies[:, tally.WRONG], kinds[:, IS_NAME]
    lengths, words = np.array(list(map(len, rules))), [sample.terms[max(rule)].words for rule in rules]
    is_term, is_unspaced = (lengths == 1) & ~is_name, sample.terms.vocabulary.is_unspaced[list(map(max, rules))]
    right, wrong = np.log(tp + 0.5), np.log(fp + 0.5)
    columns = {
        "bias": np.ones(len(rules)),
        "right": right,
        "wrong": wrong,
        "families": np.log(tallies[:, tally.FAMILIES] + 0.5) - right,
        "right as the best rule": np.log(by_precision[:, 0] + 0.5) - right,
        "wrong as the best rule": np.log(by_precision[:, 1] + 0.5) - wrong,
        "few matches": 1 / (1 + tp + fp),
        "no right match": tp == 0,
        "prominence": (tp > 0) * np.log(tallies[:, tally.PROMINENCE] / np.maximum(tp, 1) * 5 + 0.25),
        "wrong within the parent": is_term * np.log((tallies[:, tally.IN_PARENT] + 0.3) / (fp + 1)),
        "wrong within the grandparent": is_term * np.log((tallies[:, tally.IN_GRANDPARENT] + 0.3) / (fp + 1)),
        "name": is_name,
        "name, right": is_name * right,
        "name, wrong": is_name * wrong,
        "name, length": is_name * np.log(lengths),
        "word of the name": kinds[:, IS_OF_NAME] & ~is_name,
        "like the name": kinds[:, IS_LIKE_NAME] & ~is_name,
        "conjunction": (lengths - 1) / (tp + 1),
        "phrase": is_term * (np.array(list(map(len, words))) > 1 + is_unspaced),
        "short word": is_term * np.array([max(0, 6 - sum(map(len, each))) / 3 for each in words]),
        "size": np.log1p(sample.telling_sizes[categories]),
        "has children": np.array(list(map(bool, sample.taxonomy.children)), bool)[categories],
    }
    ranks = np.arange(len(rules)) - starts[categories]
    order_columns = {"rank": np.log1p(ranks), "reached": np.log(tallies[:, tally.NEW_FAMILIES] + 0.3)}
    is_akin = kinds[:, IS_OF_NAME] | kinds[:, IS_LIKE_NAME]
    return Traits(rules, categories, tallies, is_name, is_akin, columns, order_columns)


class Expectations(NamedTuple):
    """Two logistic regressions on a rule's traits."""

    confidence_weights: Array
    reach_weights: Array

    def confidences(self, traits: Traits) -> Array:
        """How often each rule is right where it is the most precise one that fires."""
        return chance_of((traits.features() * self.confidence_weights).sum(axis=1))

    def reaches(self, traits: Traits) -> Array:
        """The share of its category's documents that each rule is the first to reach."""
        return chance_of((traits.features(with_order=True) * self.reach_weights).sum(axis=1))


def fit_expectations(traits: Sequence[Traits], counts: Array, sizes: Array) -> Expectations:
    """`counts` are the rules' `held_out_counts`, and `sizes` the held-out documents of their categories."""
    features = np.concatenate([each.features(True) for each in traits])
    names = [*traits[0].columns, *traits[0].order_columns]

    def fit(width: int, right: Array, cases: Array, prior: dict[str, float]) -> Array:
        share = np.minimum(1, _MOST_CASES / np.maximum(cases, 1))
        means = [prior.get(name, 0.0) for name in names[:width]]
        return fit_logistic(features[:, :width], right * share, cases * share, np.array(means), 3.0)

    return Expectations(
        fit(len(traits[0].columns), counts[:, 1], counts[:, 1] + counts[:, 2], _CONFIDENCE_PRIOR),
        fit(len(names), counts[:, 0], sizes, _REACH_PRIOR),
    )
