"""All stages in one call, so that a batch costs one trip out of Python."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..native.arrays import Array, Lists
from ..native.jit import Held, helper, inline, kernel
from ..text.scanner import Words
from .automaton import Automaton
from .decide import Decider, DecideScratch, Selection, decide, decide_scratch
from .decisions import FIRST_MATCH
from .evaluate import EvaluateScratch, Programs, evaluate, evaluate_scratch
from .evidence import (
    EVIDENCE,
    NEVER,
    Evidence,
    EvidenceScratch,
    Overrides,
    Sources,
    cue_values,
    evidence_scratch,
    gather,
)
from .hierarchy import Hierarchy, Walk, is_forbidden, set_forbidden, walk_scratch
from .match import Hits, MatchScratch, Symbols, match, match_scratch
from .neighbours import NeighbourIndex, SearchScratch, search_scratch
from .proposals import ProposalScratch, proposal_scratch, propose
from .regions import Placement, Regions, mark_tags, place_scores
from .second_level import Voters, count_votes, find_voters, no_voters, revise
from .stack import Scorer, Scores, StackScratch, stack, stack_scratch
from .weigh import Weigher, WeighScratch, weigh, weigh_scratch


class Tables(NamedTuple):
    """All that tagging reads: flat, read-only arrays."""

    automaton: Automaton
    programs: Programs
    sources: Sources
    scorer: Scorer
    weigher: Weigher
    hierarchy: Hierarchy
    decider: Decider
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
    search: SearchScratch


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


Engine: TypeAlias = Held[tuple[Symbols, Tables, Scratch]]


class Scoring(NamedTuple):
    """What the stages between the terms and the decision found in a slice of documents."""

    fired: Lists
    evidence: Evidence
    overrides: Overrides
    scores: Scores
    features: Array  # beside the scores, if they were asked for


class Told(NamedTuple):
    """All that the stages before the decision found, from which reasons are read."""

    hits: Hits
    scoring: Scoring
    voters: Voters


@kernel
def hold_engine(engine: tuple[Symbols, Tables, Scratch]) -> Engine:
    return Held(engine)


@kernel
def run(
    starts: Array,
    numbers: Array,
    positional_starts: Array,
    positional_terms: Array,
    engine: Engine,
    min_score: float,
    most_specific: bool,
    by_score: bool,
    with_regions: bool,
    with_boundary: bool,
    tell: bool,
) -> tuple[Any, Any, Told | None]:
    """Tag the fields of Words. Returns the fields of Tags, those of any Marks and, with `tell`, what was found.

    Plain tuples pass between Python and a kernel much faster than named ones.
    """
    symbols, tables, scratch = engine.value
    hierarchy, decider, index, walk = tables.hierarchy, tables.decider, tables.neighbours, scratch.walk
    positional = Lists(positional_starts, positional_terms)
    hits = match(Words(starts, numbers), symbols, tables.automaton, scratch.match, positional)
    terms, has_values = Lists(hits.starts, hits.terms), len(tables.weigher.weights) or len(tables.sources.cue_weights)
    values = cue_values(hits) if has_values or index.k else np.empty(0)
    scoring = _score(terms, values, hits.counts, hits.lengths, tables, scratch, tell)
    final = scores = scoring.scores
    voters, placed = no_voters(), Placement(np.empty(0, np.uint8), np.empty(0, np.bool_))
    has_regions = len(tables.regions.upper) > 0
    if has_regions and (with_regions or index.k):
        placed = place_scores(scores, scoring.overrides, decider, tables.regions, hierarchy, walk)
    if has_regions and index.k:
        voters = find_voters(terms, values, scores, placed, decider, hierarchy.parents, index, scratch.search)
        final = revise(scores, placed, count_votes(voters, index.k), index.vote_weight, decider, tables.regions)
    selection = Selection(min_score, most_specific, by_score, with_regions, with_boundary)
    tags = decide(final, scoring.overrides, decider, hierarchy, selection, scratch.decide, walk)
    marks = None
    if has_regions and with_regions:
        found = mark_tags(tags, scores, placed, scoring.overrides, hierarchy, with_boundary, scratch.decide, walk)
        marks = found.regions, found.is_doubtful, found.boundary[:]
    return tags[:], marks, Told(hits, scoring, voters) if tell else None


@kernel
def score_terms(terms: Lists, values: Array, counts: Array, lengths: Array, engine: Engine) -> Scoring:
    """Score documents whose terms are known already, as the trainer's are."""
    return _score(terms, values, counts, lengths, engine.value[1], engine.value[2], True)


@helper
def _score(
    terms: Lists, values: Array, counts: Array, lengths: Array, tables: Tables, scratch: Scratch, tell: bool
) -> Scoring:
    sources, scorer, weigher, walk = tables.sources, tables.scorer, tables.weigher, scratch.walk
    decision, parents = tables.decider.decision, tables.hierarchy.parents
    fired = evaluate(terms, lengths, tables.programs, scratch.evaluate)
    if decision == FIRST_MATCH:
        fired = Lists(fired.starts, fired.items[: _keep_first_matches(fired, sources, parents, walk)])
    if len(weigher.weights):
        evidence, overrides = propose(terms, values, counts, fired, sources, parents, scratch.proposals, walk)
        scores, features = weigh(
            evidence, lengths, weigher, scorer.seen, scorer.shares, decision, parents, scratch.weigh, walk, tell
        )
    else:
        evidence, overrides = gather(terms, values, fired, sources, scratch.evidence)
        scores, features = stack(evidence, overrides.never, scorer, tables.hierarchy, scratch.stack, walk, tell)
    return Scoring(fired, evidence, overrides, scores, features)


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
