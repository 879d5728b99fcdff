"""Splits a sample, so that what is learned from one part can be judged on another."""

from dataclasses import replace

import numpy as np

from ...dsl.native.arrays import Array, list_of
from ..indexing.sample import Sample, Split

FOLDS, NO_FOLD = 3, -1
MOST_HELD_OUT = 60_000

_LARGEST_QUOTA, _FEWEST_CATEGORIES, _LEAST_SHARE = 30, 4, 0.3


def with_folds(sample: Sample) -> tuple[Sample, Array]:
    """The sample, with its planned sizes if it has any, and the fold of each of its documents.

    A text decides its fold, so that copies stay together and more documents move none. But where people gave most
    categories the same few examples, those are dealt out evenly. By chance, a category would often have all of them in
    the fitted part, and the scorer would learn that the best-known categories never occur.
    """
    checksums = sample.checksums[sample.members]
    if not (quota := _quota(sample.own_sizes)):
        return sample, checksums % FOLDS
    dealt, fold_of, sizes = np.zeros((len(sample.sizes), FOLDS)), dict[int, int](), sample.own_sizes
    labels = [list_of(sample.labels.given, document) for document in sample.members.tolist()]
    for place in sorted(range(len(sample)), key=lambda i: (sizes[labels[i]].min(initial=len(sample)), checksums[i])):
        checksum, own = int(checksums[place]), labels[place]
        loads = (dealt[own] / sizes[own, None] ** 2).sum(axis=0)
        fold = fold_of.setdefault(checksum, min(range(FOLDS), key=lambda f: (loads[f], (f + checksum) % FOLDS)))
        dealt[own, fold] += 1
    planned = replace(sample, planned_sizes=np.maximum(sample.sizes, quota))
    return planned, np.array([fold_of[each] for each in checksums.tolist()])


def _quota(sizes: Array) -> int:
    """The number of examples that far more categories have than chance would give, or 0."""
    counts = np.bincount(np.minimum(sizes, _LARGEST_QUOTA + 1), minlength=_LARGEST_QUOTA + 2)
    quota = 2 + int(counts[2:-1].argmax())
    is_planned = counts[quota] >= max(_FEWEST_CATEGORIES, _LEAST_SHARE * counts[1:].sum(), 1.5 * counts[quota - 1])
    return quota * bool(is_planned)


def splits_of(sample: Sample, fold_of: Array) -> list[Split]:
    """Scoring a document can touch many of the categories, so a large corpus holds out only part of one fold."""
    splits, folds = [], fold_of[fold_of != NO_FOLD] if (fold_of != NO_FOLD).any() else fold_of
    for fold in np.unique(folds) if len(sample) <= MOST_HELD_OUT else [np.bincount(folds + 1).argmax() - 1]:
        held_out = np.flatnonzero(fold_of == fold)
        spread = np.linspace(0, len(held_out), min(len(held_out), MOST_HELD_OUT), endpoint=False).astype(np.int64)
        splits.append(Split(sample.take(np.flatnonzero(fold_of != fold)), sample.take(held_out[spread])))
    return splits
