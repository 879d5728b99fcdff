"""From fired rules to the categories that they propose, each with what else the document says about it.

A rule proposes its own category and all the ancestors of that category. Cues are added up for those alone.
"""

import math
from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, list_at, with_room
from ..native.intrinsics import unsigned
from ..native.jit import inline, kernel
from .evidence import NEVER, Evidence, Overrides, Sources, move_rows, overrides_of, repeats_of
from .hierarchy import Walk, is_forbidden, set_forbidden, trace_lineage

# The columns of a proposal. All but the last two are zero where only a descendant's rule fired.
CONFIDENCE = 0  # the highest of the category's rules that fired
LEADER = 1  # the number of that rule
PRESENCE = 2  # from 0 to 1: that of the rule whose terms stand out most; 0 if no fired rule asks for a term
STRONGEST = 3  # the highest of each rule's strength times its presence
STRENGTHS = 4  # the sum of those products
REPEATS = 5  # the sum of those products, each times the logarithm of how often the rule's terms occur
FREE_CUES, TIED_CUES = 6, 7
COLUMNS = 8

FULL_PRESENCE = 0.25  # the cue value of one mention in a text of about ten words
MOST_REPEATS = 255

_PROPOSED, _ASKS = 1, 2


class ProposalScratch(NamedTuple):
    # Zero between documents:
    values: Array  # float64: COLUMNS for each category
    flags: Array  # uint8, by category
    hit_of: Array  # int32, by term: its place among the document's hits + 1
    last_ask: Array  # int32, by term: the latest row of `asks` for it
    # Free between documents:
    asks: Array  # int32, from row 1: a category whose fired rule asks for a term, and the row before for that term
    categories: Array  # int32


def proposal_scratch(sources: Sources, categories: int) -> ProposalScratch:
    hit_of, last_ask = np.zeros((2, len(sources.cues.starts)), np.int32)
    asks, listed = np.zeros((len(sources.rule_terms.items) + 1, 2), np.int32), np.zeros(categories + 1, np.int32)
    return ProposalScratch(
        np.zeros((categories, COLUMNS)), np.zeros(categories, np.uint8), hit_of, last_ask, asks, listed
    )


@inline
def log_odds_of(chance: float) -> float:
    bounded = min(max(chance, 1e-6), 0.999)
    return math.log(bounded / (1 - bounded))


@inline
def strength_of(chance: float) -> float:
    """Grows with the log-odds: 0 below a chance of 0.007, 1 at even odds, and about 2 at 0.99."""
    return max(0.0, 1 + log_odds_of(chance) / 5)


@kernel
def propose(
    terms: Lists,
    term_values: Array,
    term_counts: Array,
    fired: Lists,
    sources: Sources,
    parents: Lists,
    scratch: ProposalScratch,
    walk: Walk,
) -> tuple[Evidence, Overrides]:
    """A row for each proposed category. `term_values` are the `cue_values` of the terms that were hit."""
    documents, overrides = len(terms.starts) - 1, overrides_of(fired, sources)
    starts = np.zeros(documents + 1, np.int64)
    categories, values = np.empty(len(fired.items), np.int32), np.empty(COLUMNS * len(fired.items))
    rows = 0
    for d in range(documents):
        first, end = terms.starts[d], terms.starts[d + 1]
        hits, hit_values, counts = terms.items[first:end], term_values[first:end], term_counts[first:end]
        for i in range(len(hits)):
            scratch.hit_of[unsigned(hits[i])] = i + 1
        never, found, asks = list_at(overrides.never, d), 0, 0
        set_forbidden(never, walk, True)
        for rule in list_at(fired, d):
            category = int(sources.rule_category[unsigned(rule)])
            if sources.rule_kind[unsigned(rule)] != NEVER and not (
                len(never) and is_forbidden(category, parents, walk)
            ):
                asks = _add_rule(int(rule), hit_values, counts, sources, scratch, asks)
                found = _list_lineage(category, parents, scratch, walk, found)
        set_forbidden(never, walk, False)
        for i in range(len(hits)):
            if found:
                _add_cues(int(hits[i]), hit_values[i], sources, parents, scratch, walk)
            scratch.hit_of[unsigned(hits[i])] = scratch.last_ask[unsigned(hits[i])] = 0
        if rows + found > len(categories):
            categories = with_room(categories, rows + found)
            values = with_room(values, COLUMNS * len(categories))
        rows = move_rows(scratch.categories[:found], scratch.values, scratch.flags, categories, values, rows)
        starts[d + 1] = rows
    return Evidence(starts, categories[:rows], values[: COLUMNS * rows].reshape(rows, COLUMNS)), overrides


@inline
def _add_rule(
    rule: int, hit_values: Array, counts: Array, sources: Sources, scratch: ProposalScratch, asks: int
) -> int:
    """Add a fired rule to its category's values, and its terms to `scratch.asks`, whose new length it returns."""
    category, confidence = sources.rule_category[unsigned(rule)], sources.rule_confidence[unsigned(rule)]
    first_ask, once, again = asks, 0.0, 0.0
    for term in list_at(sources.rule_terms, rule):
        hit = scratch.hit_of[unsigned(term)]
        if hit:
            repeats = repeats_of(min(int(counts[hit - 1]), MOST_REPEATS))
            once, again, asks = once + hit_values[hit - 1] / repeats, again + repeats - 1, asks + 1
            scratch.asks[asks, 0], scratch.asks[asks, 1] = category, scratch.last_ask[unsigned(term)]
            scratch.last_ask[unsigned(term)] = asks
    values = scratch.values[unsigned(category)]
    if confidence > values[CONFIDENCE]:
        values[CONFIDENCE], values[LEADER] = confidence, rule
    if asks > first_ask:
        presence = min(1.0, once / (asks - first_ask) / FULL_PRESENCE)
        strength = presence * strength_of(confidence)
        values[PRESENCE], values[STRONGEST] = max(values[PRESENCE], presence), max(values[STRONGEST], strength)
        values[STRENGTHS] += strength
        values[REPEATS] += strength * again / (asks - first_ask)
    return asks


@inline
def _list_lineage(category: int, parents: Lists, scratch: ProposalScratch, walk: Walk, found: int) -> int:
    if not scratch.flags[unsigned(category)]:
        for each in walk.lineage[: trace_lineage(category, parents, walk)]:
            scratch.categories[unsigned(found)] = each
            found += scratch.flags[unsigned(each)] == 0
            scratch.flags[unsigned(each)] = _PROPOSED
    return found


@inline
def _add_cues(term: int, value: float, sources: Sources, parents: Lists, scratch: ProposalScratch, walk: Walk) -> None:
    """A tied cue counts only where a fired rule of its category, or of a descendant, asks for its term."""
    (starts, categories), flags = sources.cues, scratch.flags
    _flag_askers(term, parents, scratch, walk, _ASKS)
    for cue in range(starts[unsigned(term)], starts[unsigned(term + 1)]):
        category = unsigned(categories[unsigned(cue)])
        if flags[category]:
            is_tied = sources.cue_is_tied[unsigned(cue)]
            if flags[category] == _ASKS or not is_tied:
                scratch.values[category, FREE_CUES + is_tied] += value * sources.cue_weights[unsigned(cue)]
    _flag_askers(term, parents, scratch, walk, _PROPOSED)


@inline
def _flag_askers(term: int, parents: Lists, scratch: ProposalScratch, walk: Walk, flag: int) -> None:
    ask = scratch.last_ask[unsigned(term)]
    while ask:
        if scratch.flags[scratch.asks[ask, 0]] != flag:
            for each in walk.lineage[: trace_lineage(int(scratch.asks[ask, 0]), parents, walk)]:
                scratch.flags[unsigned(each)] = flag
        ask = scratch.asks[ask, 1]
