"""Compiles a taxonomy and the scorer's weights into tables."""

import numpy as np

from ..arrays import Array, lists_of
from ..engine.decide import NEVER_ALONE, NO_SINGLING, Singling
from ..engine.hierarchy import Hierarchy
from ..engine.regions import Regions
from ..engine.stack import Scorer
from ..engine.weigh import Weigher
from ..folder.taxonomy import Taxonomy
from ..folder.weights import RULES_FIRST, Weights, default_weights


def compile_hierarchy(taxonomy: Taxonomy, gates: Array) -> Hierarchy:
    return Hierarchy(lists_of(taxonomy.parents), np.array(taxonomy.levels, np.int32), gates.astype(np.uint8))


def compile_regions(weights: Weights | None) -> Regions:
    """Nothing is known of a category that the scorer has not seen, so all its scores are in the boundary."""
    if not (weights and weights.has_regions):
        return Regions(np.zeros(0), np.zeros(0))
    return Regions(*np.where(weights.seen, weights.regions.T, [[0.0], [2.0]]).copy())


def compile_scorer(weights: Weights | None, taxonomy: Taxonomy) -> Scorer:
    """Of a rules-first scorer, only the columns that all kinds have. Its weights go into the Weigher."""
    weights = weights or default_weights(len(taxonomy.ids), False)
    additive = default_weights(0, False) if weights.is_rules_first else weights
    seen, parents = additive.seen.tolist(), taxonomy.parents[: len(additive.seen)]
    wakes = [[parent for parent in each if seen[parent]] for each in parents]
    for category in np.flatnonzero(additive.seen & (additive.inherits != 0)).tolist():
        for ancestor in {*parents[category], *(above for parent in parents[category] for above in parents[parent])}:
            wakes[ancestor].append(category)
    return Scorer(
        weights.seen.astype(np.uint8),
        additive.belief.copy(),
        additive.stack.copy(),
        np.where(weights.seen, weights.thresholds, 0.0),
        np.where(weights.seen, weights.shares, 0.0),
        lists_of(wakes),
    )


def compile_weigher(weights: Weights | None) -> Weigher:
    own = weights if weights and weights.is_rules_first else default_weights(0, False, RULES_FIRST)
    return Weigher(own.belief.copy(), own.stack.copy())


def compile_singling(
    weights: Weights | None, thresholds: Array, decision: str, hierarchy: Hierarchy
) -> tuple[Array, Singling]:
    """The thresholds that the decision applies, and what it falls back on.

    A parent that never was a label would always beat its children, so it is only a last resort.
    """
    if not (weights and weights.is_rules_first and decision == "single"):
        return thresholds, NO_SINGLING
    is_parent = np.bincount(hierarchy.parents.items, minlength=len(thresholds)) > 0
    is_last = is_parent & weights.seen & (weights.shares == 0)
    return np.where(is_last, NEVER_ALONE, thresholds), Singling(True, np.where(is_last, thresholds, NEVER_ALONE))
