"""Assembles the engine's tables. The trainer judges its candidates through the same functions."""

from collections.abc import Sequence

import numpy as np

from ..engine.automaton import Automaton
from ..engine.decide import Decider
from ..engine.decisions import DECISIONS, OUT_OF_REACH
from ..engine.edits import Edits
from ..engine.evaluate import Programs
from ..engine.evidence import NEVER, Sources
from ..engine.hierarchy import Hierarchy
from ..engine.neighbours import NeighbourIndex
from ..engine.pipeline import Tables
from ..engine.regions import Regions
from ..engine.scores import Weigher
from ..engine.stack import Scorer
from ..folder.taxonomy import Taxonomy
from ..folder.weights import ADDITIVE, GATED, RULES_FIRST, Kind, Weights, default_weights
from ..native.arrays import Array, Lists, grouped, lists_of, read_only


def compile_sources(
    kinds: Array,
    categories: Array,
    confidences: Array,
    rule_terms: Lists,
    words: Array,
    cues: Sequence[Array] | Array,
    terms: int,
) -> tuple[Sources, Array]:
    """What the rules and cues say, and the order in which the cues went into the table.

    `cues` has four rows: each cue's term, category, weight, and whether it is tied.
    """
    halves, order = grouped((2 * cues[0] + cues[3]).astype(np.int32), 2 * terms)
    rules = kinds.astype(np.uint8), categories.astype(np.int32), confidences.astype(np.float64), rule_terms
    rules += (words.astype(np.int32),)
    by_term = Lists(halves[::2].copy(), cues[1][order].astype(np.int32))
    return Sources(*rules, by_term, cues[2][order].astype(np.float32), halves[1::2].copy(), ADDITIVE.cue_shape), order


def compile_tables(
    automaton: Automaton,
    programs: Programs,
    sources: Sources,
    index: NeighbourIndex,
    weights: Weights | None,
    taxonomy: Taxonomy,
    decision: str,
) -> Tables:
    """Add a scorer, a taxonomy and a decision to compiled rules."""
    weights = weights or default_weights(len(taxonomy.ids), False)
    gates = weights.seen.astype(np.uint8)
    gates[sources.rule_category[sources.rule_kind != NEVER]] = 1
    hierarchy = Hierarchy(lists_of(taxonomy.parents), np.array(taxonomy.levels, np.int32), gates)
    decider = compile_decider(weights, np.where(weights.seen, weights.thresholds, 0.0), decision, hierarchy)
    sources = sources._replace(cue_shape=weights.kind.cue_shape)
    scorers = _scorer(weights, taxonomy), _weigher(weights, RULES_FIRST), _weigher(weights, GATED)
    edits = no_edits(*(len(each) * (weights.kind == GATED) for each in (sources.rule_kind, sources.cue_weights)))
    tables = Tables(automaton, programs, sources, *scorers, edits, hierarchy, decider, _regions(weights), index)
    return read_only(tables)


def no_edits(rules: int, cues: int) -> Edits:
    """The table of a rule set whose rules are all as its scorer was fitted with them."""
    none = lists_of([])
    return Edits(np.zeros(rules), np.ones(rules), np.zeros(cues, np.uint8), none, none, none.items, none, none)


def _weigher(weights: Weights, kind: Kind) -> Weigher:
    own = weights if weights.kind == kind else default_weights(0, False, kind)
    return Weigher(own.belief.copy(), own.stack.copy())


def compile_decider(weights: Weights, thresholds: Array, decision: str, hierarchy: Hierarchy) -> Decider:
    """Where one category wins, a parent that never was a label would beat its children, so it is a last resort."""
    if not (weights.is_rules_first and decision == "single"):
        return read_only(Decider(DECISIONS[decision], thresholds.astype(np.float64), False, np.zeros(0)))
    is_parent = np.bincount(hierarchy.parents.items, minlength=len(thresholds)) > 0
    is_last = is_parent & weights.seen & (weights.shares == 0)
    first, last = np.where(is_last, OUT_OF_REACH, thresholds), np.where(is_last, thresholds, OUT_OF_REACH)
    return read_only(Decider(DECISIONS[decision], first, True, last))


def _regions(weights: Weights) -> Regions:
    """Nothing is known of a category that the scorer has not seen, so all its scores are in the boundary."""
    if not weights.has_regions:
        return Regions(np.zeros(0), np.zeros(0))
    return Regions(*np.where(weights.seen, weights.regions.T, [[0.0], [OUT_OF_REACH]]).copy())


def _scorer(weights: Weights, taxonomy: Taxonomy) -> Scorer:
    """The additive scorer's table. A rules-first scorer fills only the columns that all kinds have."""
    additive = default_weights(0, False) if weights.is_rules_first else weights
    seen, parents = additive.seen.tolist(), taxonomy.parents[: len(additive.seen)]
    wakes = [[parent for parent in each if seen[parent]] for each in parents]
    for category in np.flatnonzero(additive.seen & (additive.inherits != 0)).tolist():
        for ancestor in {*parents[category], *(above for parent in parents[category] for above in parents[parent])}:
            wakes[ancestor].append(category)
    shares = np.where(weights.seen, weights.shares, 0.0)
    return Scorer(weights.seen.astype(np.uint8), additive.belief.copy(), additive.stack.copy(), shares, lists_of(wakes))
