"""All stages in one call, so that a batch costs one trip out of Python."""

from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Lists
from ..jit import Held, inline, kernel
from ..text.scanner import Words
from .automaton import Automaton
from .decide import FIRST_MATCH, DecideScratch, Selection, Singling, decide, decide_scratch
from .evaluate import EvaluateScratch, Programs, evaluate, evaluate_scratch
from .evidence import EVIDENCE, NEVER, EvidenceScratch, Sources, cue_values, evidence_scratch, gather
from .hierarchy import Hierarchy, Walk, is_forbidden, set_forbidden, walk_scratch
from .match import MatchScratch, Symbols, match, match_scratch
from .neighbours import NeighbourIndex, Search, search_scratch
from .proposals import ProposalScratch, proposal_scratch, propose
from .regions import Placed, Regions, mark_tags, place_scores
from .second_level import count_votes, find_voters, no_voters, revise
from .stack import Scorer, StackScratch, stack, stack_scratch
from .weigh import Weigher, WeighScratch, weigh, weigh_scratch


class Tables(NamedTuple):
    """All that tagging reads: flat, read-only arrays."""

    automaton: Automaton
    programs: Programs
    sources: Sources
    scorer: Scorer
    weigher: Weigher
    hierarchy: Hierarchy
    decision: int
    singling: Singling
    regions: Regions
    neighbours: NeighbourIndex


class Scratch(NamedTuple):
    """All that tagging writes, for one thread at a time."""

    match: MatchScratch
    evaluate: EvaluateScratch
    evidence: EvidenceScratch
    stack: StackScratch
    proposals: ProposalScratch
    weigh: WeighScratch
    decide: DecideScratch
    walk: Walk
    search: Search


def new_scratch(tables: Tables) -> Scratch:
    categories, weighed = len(tables.hierarchy.levels), len(tables.weigher.weights)
    return Scratch(
        match_scratch(tables.automaton),
        evaluate_scratch(tables.programs),
        evidence_scratch(categories - weighed),
        stack_scratch(categories - weighed),
        proposal_scratch(tables.sources, weighed),
        weigh_scratch(tables.weigher),
        decide_scratch(categories),
        walk_scratch(categories),
        search_scratch(tables.neighbours),
    )


@kernel
def hold_engine(engine: tuple[Symbols, Tables, Scratch]) -> Held[tuple[Symbols, Tables, Scratch]]:
    return Held(engine)


@kernel
def run(
    starts: Array,
    numbers: Array,
    positional_starts: Array,
    positional_terms: Array,
    held: Held[tuple[Symbols, Tables, Scratch]],
    min_score: float,
    most_specific: bool,
    by_score: bool,
    with_regions: bool,
    with_boundary: bool,
    tell: bool,
) -> tuple[Any, ...]:
    """Tag the fields of Words. Returns those of Tags, of any Marks and, with `tell`, of the earlier stages.

    Plain tuples pass between Python and a kernel much faster than named ones.
    """
    words, selection = (
        Words(starts, numbers),
        Selection(min_score, most_specific, by_score, with_regions, with_boundary),
    )
    symbols, tables, scratch = held.value
    hierarchy, walk = tables.hierarchy, scratch.walk
    hits = match(words, symbols, tables.automaton, scratch.match, Lists(positional_starts, positional_terms))
    terms = Lists(hits.starts, hits.terms)
    fired = evaluate(terms, hits.lengths, tables.programs, scratch.evaluate)
    if tables.decision == FIRST_MATCH:
        fired = Lists(fired.starts, fired.items[: _keep_first_matches(fired, tables.sources, hierarchy.parents, walk)])
    sources, scorer, weigher, index = tables.sources, tables.scorer, tables.weigher, tables.neighbours
    decision, thresholds, parents = tables.decision, scorer.thresholds, hierarchy.parents
    values = cue_values(hits) if len(weigher.weights) or len(sources.cue_weights) or index.k else np.empty(0)
    if len(weigher.weights):
        proposals, overrides = propose(terms, values, hits.counts, fired, sources, parents, scratch.proposals, walk)
        scores, features = weigh(
            proposals, hits.lengths, weigher, scorer.seen, scorer.shares, decision, parents, scratch.weigh, walk, tell
        )
    else:
        evidence, overrides = gather(terms, values, fired, sources, scratch.evidence)
        scores, features = stack(evidence, overrides.never, scorer, hierarchy, scratch.stack, walk, tell)
    final, voters, placed = scores, no_voters(), Placed(np.empty(0, np.uint8), np.empty(0, np.bool_))
    has_regions = len(tables.regions.upper) > 0
    if has_regions and (with_regions or index.k):
        placed = place_scores(scores, overrides, decision, thresholds, tables.regions, hierarchy, walk)
    if has_regions and index.k:
        voters = find_voters(
            terms, values, scores, placed, decision, thresholds, hierarchy.parents, index, scratch.search
        )
        final = revise(
            scores, placed, count_votes(voters, index.k), index.vote_weight, decision, thresholds, tables.regions
        )
    tags = decide(final, overrides, decision, thresholds, tables.singling, hierarchy, selection, scratch.decide, walk)
    marks = None
    if has_regions and with_regions:
        found = mark_tags(tags, scores, placed, overrides, hierarchy, with_boundary, scratch.decide, walk)
        marks = found.regions, found.is_doubtful, found.boundary[:]
    return tags[:], marks, (hits[:], fired[:], scores[:], features, voters[:]) if tell else None


@inline
def _keep_first_matches(fired: Lists, sources: Sources, parents: Lists, walk: Walk) -> int:
    """Of each document's rules with a confidence, drop all but the first that no `never` rule bars."""
    kept = start = 0
    for d in range(len(fired.starts) - 1):
        rules, first = fired.items[start : fired.starts[d + 1]], len(sources.rule_kind)
        for rule in rules:
            if sources.rule_kind[rule] == NEVER:
                set_forbidden(sources.rule_category[rule : rule + 1], walk, True)
        for rule in rules:
            if sources.rule_kind[rule] == EVIDENCE and not is_forbidden(
                int(sources.rule_category[rule]), parents, walk
            ):
                first = min(first, rule)
        for rule in rules:
            set_forbidden(sources.rule_category[rule : rule + 1], walk, False)
            fired.items[kept] = rule
            kept += sources.rule_kind[rule] != EVIDENCE or rule == first
        start, fired.starts[d + 1] = fired.starts[d + 1], kept
    return kept
