"""From fired rules to the categories that they propose, each with what else the document says about it.

A rule proposes its own category and all the ancestors of that category. Cues are added up for those alone.
"""

from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, list_at, row_of_each, take_rows, with_room
from ..native.intrinsics import part_of, prefetch, unsigned
from ..native.jit import inline, kernel
from .edits import Withheld
from .evidence import NEVER, Evidence, Overrides, Sources, overrides_of, repeats_of
from .hierarchy import Walk, is_forbidden, set_forbidden, trace_lineage
from .scores import logit

# The columns of a proposal. All but the last two are zero where only a descendant's rule fired.
CONFIDENCE = 0  # the highest of the category's rules that fired
CLAIM = 1  # the highest of their claims, which only a gated scorer has
PRESENCE = 2  # from 0 to 1: that of the rule whose terms stand out most; 0 if no fired rule asks for a term
STRONGEST = 3  # the highest of each rule's strength times its presence
STRENGTHS = 4  # the sum of those products; under a gated scorer, the sum of the confidences
REPEATS = 5  # the sum of those products, each times the logarithm of how often the rule's terms occur
FREE_CUES, TIED_CUES = 6, 7
COLUMNS, _COLUMN_BITS = 8, 3

FULL_PRESENCE = 0.25  # the cue value of one mention in a text of about ten words
MOST_REPEATS = 255
# A text that has only a rule's words scores at least its confidence. Each other word leaves a quarter of those odds.
_FADING = 0.25 ** np.arange(4)
_MOST_DENSE = 1 << 22
_CUES_A_LOOK = 2  # going through so many cues of a term takes as long as looking one proposal up


class Gating(NamedTuple):
    """What a gated scorer adds to the proposals. The rules-first scorer has none."""

    claims: Array  # float64, by rule
    lengths: Array  # int32, by document
    withheld: Withheld
    more: Lists  # no lists; or by document, categories that are to be scored although no rule proposed them


class ProposalScratch(NamedTuple):
    strengths: Array  # float64, by rule: that of its confidence, once it has fired
    dense: Array  # float32, by category and column: the weights of the untied cues of the terms that have the most
    columns: Array  # int32, by term: its column there, or -1
    asked_at: Array  # int64, by proposal: the last turn at which it asked for a term. The last item is the turn.
    # Zero between documents:
    flags: Array  # uint8, by category: 1 if it is proposed
    hit_of: Array  # int32, by term: its place among the document's hits + 1
    last_ask: Array  # int32, by term: the latest row of `asks` for it
    # Free between documents:
    row_of: Array  # int32, by proposed category: where its values start
    asks: Array  # int32, from row 1: a category whose fired rule asks for a term, the term's row before, and the term
    categories: Array  # int32
    rules: Array  # int32: those that fired, and that no `never` rule bars
    sums: Array  # float64, by category
    walked: Array  # int32: the places of the hits whose cues are gone through
    looked_up: Array  # int32: the columns of the other hits
    factors: Array  # float64, beside those: their values


def proposal_scratch(sources: Sources, categories: int) -> ProposalScratch:
    hit_of, last_ask, walked, looked_up = np.zeros((4, len(sources.cues.starts)), np.int32)
    asks = np.zeros((len(sources.rule_terms.items) + 1, 3), np.int32)
    row_of, listed = np.zeros((2, categories + 1), np.int32)
    rules = np.zeros(len(sources.rule_kind), np.int32)
    kept = np.zeros(len(rules)), *_dense(sources, categories), np.zeros(categories + 1, np.int64)
    free = row_of, asks, listed, rules, np.zeros(categories), walked, looked_up, np.zeros(len(hit_of))
    return ProposalScratch(*kept, np.zeros(categories, np.uint8), hit_of, last_ask, *free)


def _dense(sources: Sources, categories: int) -> tuple[Array, Array]:
    """For a term with many cues, it is quicker to look up those of the few proposed categories."""
    counts = sources.first_tied - sources.cues.starts[:-1]
    terms = np.argsort(-counts, kind="stable")[: _MOST_DENSE // max(categories, 1)]
    dense, columns = np.zeros((categories, len(terms)), np.float32), np.full(len(counts), -1, np.int32)
    columns[terms], (starts, cues) = np.arange(len(terms)), take_rows(sources.cues.starts, terms)
    is_free = cues < sources.first_tied[terms][owners := row_of_each(starts)]
    np.add.at(dense, (sources.cues.items[cues[is_free]], owners[is_free]), sources.cue_weights[cues[is_free]])
    return dense, columns


@inline
def strength_of(chance: float) -> float:
    """Grows with the log-odds: 0 below a chance of 0.007, 1 at even odds, and about 2 at 0.99."""
    return max(0.0, 1 + logit(chance) / 5)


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
    gating: Gating | None,
) -> tuple[Evidence, Overrides]:
    """A row for each proposed category. `term_values` are the `cue_values` of the terms that were hit."""
    documents, overrides = len(terms.starts) - 1, overrides_of(fired, sources)
    starts, size = np.zeros(documents + 1, np.int64), min(8 * len(fired.items), documents * len(scratch.flags))
    categories, values, rows = np.empty(size, np.int32), np.empty(COLUMNS * size), 0
    for d in range(documents):
        rules, found = _list_proposed(fired, overrides.never, d, sources, parents, scratch, walk)
        if gating is not None and len(gating.more.starts):
            for category in list_at(gating.more, d):
                found = _list_lineage(int(category), found, parents, scratch, walk)
        if rows + found > len(categories):
            categories = with_room(categories, rows + found)
            values = with_room(values, COLUMNS * len(categories))
        for i in range(found):
            categories[unsigned(rows + i)] = scratch.categories[i]
            scratch.row_of[unsigned(scratch.categories[i])] = COLUMNS * i
        own, first, end = values[COLUMNS * rows : COLUMNS * (rows + found)], terms.starts[d], terms.starts[d + 1]
        if found:
            hits = terms.items[first:end], term_values[first:end], term_counts[first:end]
            _add_cues(own, hits[0], hits[1], sources, scratch)
            if gating is None:
                _add_strengths(own, rules, hits[0], hits[1], hits[2], sources, parents, scratch, walk)
            else:
                _add_confidences(own, rules, d, sources, gating, scratch)
        for i in range(found):
            scratch.flags[unsigned(scratch.categories[i])] = 0
        starts[d + 1] = rows = rows + found
    return Evidence(starts, categories[:rows], values[: COLUMNS * rows].reshape(rows, COLUMNS)), overrides


@inline
def _list_proposed(
    fired: Lists, never: Lists, d: int, sources: Sources, parents: Lists, scratch: ProposalScratch, walk: Walk
) -> tuple[int, int]:
    """List in the scratch the rules that propose, and their categories with all ancestors. Returns both counts."""
    barring, rules, found = list_at(never, d), 0, 0
    set_forbidden(barring, walk, True)
    for rule in list_at(fired, d):
        prefetch(walk.lineages, walk.bounds[unsigned(sources.rule_category[unsigned(rule)]), 0])
        prefetch(sources.rule_confidence, rule)
    for rule in list_at(fired, d):
        category = int(sources.rule_category[unsigned(rule)])
        if sources.rule_kind[unsigned(rule)] != NEVER and not (len(barring) and is_forbidden(category, parents, walk)):
            scratch.rules[unsigned(rules)], rules = rule, rules + 1
            found = _list_lineage(category, found, parents, scratch, walk)
    set_forbidden(barring, walk, False)
    return rules, found


@inline
def _list_lineage(category: int, found: int, parents: Lists, scratch: ProposalScratch, walk: Walk) -> int:
    if scratch.flags[unsigned(category)]:
        return found
    start, stop = trace_lineage(category, parents, walk)
    for at in range(start, stop):
        each = walk.lineages[unsigned(at)]
        scratch.categories[unsigned(found)] = each
        found += scratch.flags[unsigned(each)] == 0
        scratch.flags[unsigned(each)] = 1
    return found


@inline
def _add_cues(values: Array, hits: Array, hit_values: Array, sources: Sources, scratch: ProposalScratch) -> None:
    """Start the values of one document's proposals with their untied cues."""
    for i in range(len(values)):
        values[i] = 0.0
    proposed, (starts, categories) = part_of(scratch.categories, 0, len(values) >> _COLUMN_BITS), sources.cues
    for category in proposed:
        scratch.sums[unsigned(category)] = 0.0
    walked = looked_up = 0
    if scratch.dense.shape[1] == len(scratch.columns):
        looked_up = len(hits)
        for i in range(len(hits)):
            scratch.looked_up[i], scratch.factors[i] = scratch.columns[unsigned(hits[i])], hit_values[i]
    for i in range(looked_up, len(hits)):
        term = unsigned(hits[i])
        start, end, column = starts[term], sources.first_tied[term], scratch.columns[term]
        is_dense = (column >= 0) & (end - start > _CUES_A_LOOK * len(proposed))
        scratch.walked[unsigned(walked)] = i
        scratch.looked_up[unsigned(looked_up)], scratch.factors[unsigned(looked_up)] = column, hit_values[i]
        walked, looked_up = walked + ((end > start) & ~is_dense), looked_up + is_dense
        prefetch(categories, start * ~is_dense)
        prefetch(sources.cue_weights, start * ~is_dense)
    for i in part_of(scratch.walked, 0, walked):
        term, value = unsigned(hits[unsigned(i)]), hit_values[unsigned(i)]
        for cue in range(starts[term], sources.first_tied[term]):
            scratch.sums[unsigned(categories[unsigned(cue)])] += value * sources.cue_weights[unsigned(cue)]
    _look_cues_up(values, proposed, looked_up, scratch)


@inline
def _add_confidences(
    values: Array, rules: int, d: int, sources: Sources, gating: Gating, scratch: ProposalScratch
) -> None:
    """Add one document's fired rules as a gated scorer reads them, and take off the cues that are withheld."""
    for i in range(rules):
        rule = unsigned(scratch.rules[i])
        row, confidence = scratch.row_of[unsigned(sources.rule_category[rule])], sources.rule_confidence[rule]
        values[unsigned(row + CONFIDENCE)] = max(values[unsigned(row + CONFIDENCE)], confidence)
        claim, other_words = gating.claims[rule], max(0, gating.lengths[d] - sources.rule_words[rule])
        if other_words < len(_FADING):
            odds = confidence * _FADING[other_words]
            claim = max(claim, odds / (odds + 1 - confidence))
        values[unsigned(row + CLAIM)] = max(values[unsigned(row + CLAIM)], claim)
        values[unsigned(row + STRENGTHS)] += confidence
    for i in range(gating.withheld.cues.starts[d], gating.withheld.cues.starts[d + 1]):
        category = sources.cues.items[gating.withheld.cues.items[i]]
        if scratch.flags[category]:
            values[scratch.row_of[category] + FREE_CUES] -= gating.withheld.values[i]


@inline
def _add_strengths(
    values: Array,
    rules: int,
    hits: Array,
    hit_values: Array,
    counts: Array,
    sources: Sources,
    parents: Lists,
    scratch: ProposalScratch,
    walk: Walk,
) -> None:
    """Add one document's fired rules as the rules-first scorer reads them, and their tied cues."""
    asks, starts = 0, sources.cues.starts
    for i in range(len(hits)):
        scratch.hit_of[unsigned(hits[i])] = i + 1
    for i in range(rules):
        prefetch(sources.rule_terms.items, sources.rule_terms.starts[unsigned(scratch.rules[i])])
    for i in range(rules):
        asks = _add_rule(int(scratch.rules[i]), values, hit_values, counts, sources, scratch, asks)
    for ask in range(1, asks + 1):
        term = int(scratch.asks[ask, 2])
        if (sources.first_tied[unsigned(term)] < starts[unsigned(term + 1)]) & (scratch.last_ask[unsigned(term)] != 0):
            value = hit_values[unsigned(scratch.hit_of[unsigned(term)] - 1)]
            _add_tied_cues(values, term, value, sources, parents, scratch, walk)
        scratch.last_ask[unsigned(term)] = 0
    for i in range(len(hits)):
        scratch.hit_of[unsigned(hits[i])] = 0


@inline
def _look_cues_up(values: Array, proposed: Array, count: int, scratch: ProposalScratch) -> None:
    """Add the cues of the dense table to the sums, for four proposals at a time, whose sums need not wait."""
    last, dense, sums = len(proposed) - 1, scratch.dense, scratch.sums
    for p in range(0, last + 1, 4):
        q, r, s = min(p + 1, last), min(p + 2, last), min(p + 3, last)
        of_p, of_q = unsigned(proposed[p]), unsigned(proposed[unsigned(q)])
        of_r, of_s = unsigned(proposed[unsigned(r)]), unsigned(proposed[unsigned(s)])
        a, b, c, d = sums[of_p], sums[of_q], sums[of_r], sums[of_s]
        for i in range(count):
            term, value = unsigned(scratch.looked_up[i]), scratch.factors[i]
            a, b = a + value * dense[of_p, term], b + value * dense[of_q, term]
            c, d = c + value * dense[of_r, term], d + value * dense[of_s, term]
        values[unsigned(COLUMNS * p + FREE_CUES)], values[unsigned(COLUMNS * q + FREE_CUES)] = a, b
        values[unsigned(COLUMNS * r + FREE_CUES)], values[unsigned(COLUMNS * s + FREE_CUES)] = c, d


@inline
def _add_rule(
    rule: int,
    all_values: Array,
    hit_values: Array,
    counts: Array,
    sources: Sources,
    scratch: ProposalScratch,
    asks: int,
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
            scratch.asks[asks, 2], scratch.last_ask[unsigned(term)] = term, asks
    row = scratch.row_of[unsigned(category)]
    values = part_of(all_values, row, row + COLUMNS)
    if not scratch.strengths[unsigned(rule)]:
        scratch.strengths[unsigned(rule)] = strength_of(confidence)
    values[CONFIDENCE] = max(values[CONFIDENCE], confidence)
    if asks > first_ask:
        presence = min(1.0, once / (asks - first_ask) / FULL_PRESENCE)
        strength = presence * scratch.strengths[unsigned(rule)]
        values[PRESENCE], values[STRONGEST] = max(values[PRESENCE], presence), max(values[STRONGEST], strength)
        values[STRENGTHS] += strength
        values[REPEATS] += strength * again / (asks - first_ask)
    return asks


@inline
def _add_tied_cues(
    values: Array, term: int, value: float, sources: Sources, parents: Lists, scratch: ProposalScratch, walk: Walk
) -> None:
    """A tied cue counts only where a fired rule of its category, or of a descendant, asks for its term."""
    ask, asked_at, (starts, categories) = scratch.last_ask[unsigned(term)], scratch.asked_at, sources.cues
    turn = asked_at[len(asked_at) - 1] = asked_at[len(asked_at) - 1] + 1
    while ask:
        start, stop = trace_lineage(int(scratch.asks[unsigned(ask), 0]), parents, walk)
        for at in range(start, stop):
            asked_at[unsigned(scratch.row_of[unsigned(walk.lineages[unsigned(at)])] >> _COLUMN_BITS)] = turn
        ask = scratch.asks[unsigned(ask), 1]
    for cue in range(sources.first_tied[unsigned(term)], starts[unsigned(term + 1)]):
        category = unsigned(categories[unsigned(cue)])
        row = scratch.row_of[category] * scratch.flags[category]
        is_asked = scratch.flags[category] * (asked_at[unsigned(row >> _COLUMN_BITS)] == turn)
        values[unsigned(row + TIED_CUES)] += is_asked * value * sources.cue_weights[unsigned(cue)]
