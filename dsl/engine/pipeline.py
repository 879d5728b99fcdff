"""All stages in one call, so that a batch costs one trip out of Python."""

from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Lists, list_at
from ..jit import Held, kernel
from ..text.scanner import Words
from .automaton import Automaton
from .decide import FIRST_MATCH, DecideScratch, Selection, decide, decide_scratch
from .evaluate import EvaluateScratch, Programs, evaluate, evaluate_scratch
from .evidence import BEST, FIRST_RULE, Evidence, EvidenceScratch, Sources, evidence_scratch, gather
from .hierarchy import Hierarchy, Walk, is_forbidden, set_forbidden, walk_scratch
from .match import Hits, MatchScratch, Symbols, match, match_scratch
from .stack import Scorer, Scores, StackScratch, stack, stack_scratch


class Tables(NamedTuple):
    """All that tagging reads: flat, read-only arrays."""

    automaton: Automaton
    programs: Programs
    sources: Sources
    scorer: Scorer
    hierarchy: Hierarchy
    decision: int


class Scratch(NamedTuple):
    """All that tagging writes, for one thread at a time."""

    match: MatchScratch
    evaluate: EvaluateScratch
    evidence: EvidenceScratch
    stack: StackScratch
    decide: DecideScratch
    walk: Walk


class Trace(NamedTuple):
    """What the stages before the decision found."""

    hits: Hits
    fired: Lists
    scores: Scores
    features: Array


def new_scratch(tables: Tables) -> Scratch:
    categories = len(tables.hierarchy.levels)
    return Scratch(
        match_scratch(tables.automaton),
        evaluate_scratch(tables.programs),
        evidence_scratch(categories),
        stack_scratch(categories),
        decide_scratch(categories),
        walk_scratch(categories),
    )


@kernel
def run(
    starts: Array,
    numbers: Array,
    held: Held[tuple[Symbols, Tables, Scratch]],
    min_score: float,
    most_specific: bool,
    by_score: bool,
    tell: bool,
) -> tuple[Any, ...]:
    """Tag the fields of Words. Returns those of Tags and, with `tell`, of a Trace.

    Plain tuples pass between Python and a kernel much faster than named ones.
    """
    words, selection = Words(starts, numbers), Selection(min_score, most_specific, by_score)
    symbols, tables, scratch = held.value
    hierarchy, walk = tables.hierarchy, scratch.walk
    hits = match(words, symbols, tables.automaton, scratch.match)
    fired = evaluate(hits, tables.programs, scratch.evaluate)
    evidence, overrides = gather(hits, fired, tables.sources, scratch.evidence)
    if tables.decision == FIRST_MATCH:
        evidence = _first_matches(evidence, overrides.never, hierarchy, walk)
    scores, features = stack(evidence, overrides.never, tables.scorer, hierarchy, scratch.stack, walk, tell)
    thresholds = tables.scorer.thresholds
    tags = decide(scores, overrides, tables.decision, thresholds, hierarchy, selection, scratch.decide, walk)
    return tags[:], (hits[:], fired[:], scores[:], features) if tell else None


@kernel
def _first_matches(evidence: Evidence, never: Lists, hierarchy: Hierarchy, walk: Walk) -> Evidence:
    """Keep, for each document, only the category of the first rule that fired."""
    starts, categories, values = np.zeros_like(evidence.starts), evidence.categories, evidence.values
    kept = 0
    for d in range(len(starts) - 1):
        first = -1
        set_forbidden(list_at(never, d), walk, True)
        for row in range(evidence.starts[d], evidence.starts[d + 1]):
            is_earlier = values[row, BEST] > 0 and (first < 0 or values[row, FIRST_RULE] < values[first, FIRST_RULE])
            if is_earlier and not is_forbidden(categories[row], hierarchy.parents, walk):
                first = row
        set_forbidden(list_at(never, d), walk, False)
        if first >= 0:
            categories[kept] = categories[first]
            for column in range(values.shape[1]):
                values[kept, column] = values[first, column]
            kept += 1
        starts[d + 1] = kept
    return Evidence(starts, categories[:kept], values[:kept])
