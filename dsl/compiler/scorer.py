"""Compiles a taxonomy and the scorer's weights into tables."""

import numpy as np

from ..arrays import Array, lists_of
from ..engine.hierarchy import Hierarchy
from ..engine.regions import Regions
from ..engine.stack import Scorer
from ..folder.taxonomy import Taxonomy
from ..folder.weights import Weights, default_weights


def compile_hierarchy(taxonomy: Taxonomy, gates: Array) -> Hierarchy:
    return Hierarchy(lists_of(taxonomy.parents), np.array(taxonomy.levels, np.int32), gates.astype(np.uint8))


def compile_regions(weights: Weights | None) -> Regions:
    """Nothing is known of a category that the scorer has not seen, so all its scores are in the boundary."""
    if not (weights and weights.has_regions):
        return Regions(np.zeros(0), np.zeros(0))
    return Regions(*np.where(weights.seen, weights.regions.T, [[0.0], [2.0]]).copy())


def compile_scorer(weights: Weights | None, taxonomy: Taxonomy) -> Scorer:
    weights = weights or default_weights(len(taxonomy.ids), False)
    seen, parents = weights.seen.tolist(), taxonomy.parents
    wakes = [[parent for parent in each if seen[parent]] for each in parents]
    for category in np.flatnonzero(weights.seen & (weights.inherits != 0)).tolist():
        for ancestor in {*parents[category], *(above for parent in parents[category] for above in parents[parent])}:
            wakes[ancestor].append(category)
    return Scorer(
        weights.seen.astype(np.uint8),
        weights.belief.copy(),
        weights.stack.copy(),
        np.where(weights.seen, weights.thresholds, 0.0),
        np.where(weights.seen, weights.shares, 0.0),
        lists_of(wakes),
    )
