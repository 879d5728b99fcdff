"""Fits a logistic regression for each category.

Categories are too many and too small to fit one by one. So the weights are fitted for ever narrower
groups, each drawn toward those of the group around it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...corpus.parallel.workers import Workers
from ...dsl.native.arrays import Array
from ..indexing.sample import Sample
from ..learned import LearnedCues
from .logistic import fit_logistic

L2_STRENGTHS = (1.0, 1.0, 3.0, 20.0)  # toward the prior, and then toward each wider group

_BANDS = np.array([1, 2, 3, 5, 10, 20, 50, 200])  # of a category's number of documents
_RARE = 3
_OWN_FIT_FROM = 20  # documents
_MANY_ROWS = 20_000
_PLAIN_ROWS = 16  # that are kept for each document


class Fitted(NamedTuple):
    """What the scorer must know of the rules and cues that were learned from one sample."""

    sizes: Array
    seen: Array  # by category: whether it gets weights
    shares: Array
    offsets: Array  # by category: what is added to the sum of its cues
    groups: Array  # by category, from the widest group to the narrowest

    @staticmethod
    def of(sample: Sample, cues: Sequence[LearnedCues]) -> "Fitted":
        """A category with neither documents nor cues is left unseen, so that its rules tag at their confidence."""
        sizes, taxonomy = sample.telling_sizes, sample.taxonomy
        seen = (sizes > 0) | np.array([len(each.terms) > 0 for each in cues], bool)
        seen[[category for category, guide in sample.guides.items() if guide.is_manual]] = False
        kinds = [bool(a) + 2 * bool(b) for a, b in zip(taxonomy.parents, taxonomy.children, strict=True)]
        own = np.where(sizes >= _OWN_FIT_FROM, np.arange(len(sizes)), -1)
        groups = np.stack([sizes < _RARE, kinds, np.digitize(sizes, _BANDS), own], axis=1).astype(np.int32)
        is_leaf = np.array([not each for each in taxonomy.children], bool)
        shares = np.where(is_leaf, 1.0, sample.own_sizes / np.maximum(sample.sizes, 1))
        return Fitted(sizes, seen, shares, np.array([each.offset for each in cues]), groups)


class FitRows(NamedTuple):
    """Pairs of a held-out document and a category. Each stands for `counts` such pairs."""

    features: Array
    is_true: Array
    counts: Array
    groups: Array


class GroupedModel(dict[tuple[int, ...], Array]):
    """The weights of each group."""

    def weights(self, fitted: Fitted) -> Array:
        """For each category, the weights of the narrowest of its groups that had any rows."""
        return np.array([self._narrowest(tuple(group)) for group in fitted.groups.tolist()])

    def _narrowest(self, group: tuple[int, ...]) -> Array:
        while group not in self:
            group = group[:-1]
        return self[group]


def thinned(is_plain: Array, documents: int) -> tuple[Array, Array]:
    """The rows to keep, and how many each counts for. Of the plainly negative ones, a sample will do."""
    step = max(1.0, np.count_nonzero(is_plain) / (_PLAIN_ROWS * documents))
    kept = np.flatnonzero(~is_plain | (np.random.default_rng(len(is_plain)).random(len(is_plain)) * step < 1))
    return kept, np.where(is_plain[kept], step, 1.0)


def fit_groups(parts: list[FitRows], prior: Array, bounds: Array, depth: int, workers: Workers) -> GroupedModel:
    """Fit `depth` levels of groups. `bounds` says what each weight may be."""
    groups = np.concatenate([part.groups for part in parts])
    keys = np.ravel_multi_index(tuple(groups.T + 1), tuple(groups.max(axis=0, initial=0) + 2))
    order = np.argsort(keys, kind="stable")

    def column(i: int) -> Array:
        return np.concatenate([part[i] for part in parts]).take(order, axis=0)

    rows, model = FitRows(*workers.map(column, range(len(FitRows._fields)))), GroupedModel({(): prior})
    for level in range(1, depth + 1 if len(order) else 0):
        model.update(_fit_level(rows, level, model, bounds, workers))
    return model


def _fit_level(rows: FitRows, level: int, wider: GroupedModel, bounds: Array, workers: Workers) -> GroupedModel:
    firsts = np.unique(np.concatenate([np.flatnonzero(np.diff(each, prepend=-2)) for each in rows.groups.T[:level]]))
    cuts, groups = np.append(firsts, len(rows.groups)), list(map(tuple, rows.groups[firsts, :level].tolist()))

    def fit(i: int) -> Array:
        members, prior = slice(cuts[i], cuts[i + 1]), wider[groups[i][:-1]]
        cases = rows.features[members], rows.is_true[members] * rows.counts[members], rows.counts[members]
        helpers = workers if len(cases[0]) * 2 * workers.jobs > len(rows.groups) else None  # or it would end last
        if groups[i][-1] < 0:
            return prior
        start = None
        if level == 1 and len(cases[0]) > _MANY_ROWS:  # the prior is far off, and a few rows find the way
            start = fit_logistic(cases[0][::16], cases[1][::16], cases[2][::16], prior, L2_STRENGTHS[0], bounds)
        return fit_logistic(*cases, prior, L2_STRENGTHS[level - 1], bounds, start, helpers)

    return GroupedModel(zip(groups, workers.map(fit, range(len(groups))), strict=True))
