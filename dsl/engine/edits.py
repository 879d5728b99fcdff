"""What people's edits of the rules mean to a gated scorer, which was fitted before they were made.

A rule that the scorer was fitted with is *withdrawn* once it is deleted, narrowed or given a lower confidence. Where it
would have fired, the learned cues on its terms are withheld, unless a rule that did fire asks for the same term.
"""

from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, list_at, with_room
from ..native.jit import inline, quick_kernel
from .evidence import NEVER, Sources
from .hierarchy import Walk, trace_lineage


class Edits(NamedTuple):
    """Empty under any other kind of scorer. An entry is one term of one withdrawn rule."""

    claims: Array  # float64, by rule: its confidence, where that is higher than the scorer was fitted with; or 0
    shares: Array  # float64, by rule: its confidence as a share of what the scorer was fitted with, and at most 1
    is_learned: Array  # uint8, by cue: whether it can be withheld
    # These have no lists where no rule is withdrawn:
    asks: Lists  # by rule: the words and phrases that it asks for, in whatever field or operator
    entries: Lists  # by term
    categories: Array  # int32, by entry
    literals: Lists  # by entry: the terms of the withdrawn rule, with the complement of each absent one
    overlaps: Lists  # by entry: its term, and the phrases and parts of words that share a word with it


class Withheld(NamedTuple):
    cues: Lists  # by document
    shares: Array  # float64, beside cues.items: how much of the cue is withheld
    values: Array  # float64, beside cues.items: that much of its weight times its value


@quick_kernel
def withhold(
    terms: Lists, values: Array, fired: Lists, sources: Sources, edits: Edits, parents: Lists, walk: Walk
) -> Withheld:
    """`values` are the `cue_values` of the terms that were hit."""
    starts, count = np.zeros(len(terms.starts), np.int64), 0
    cues, shares, amounts = np.empty(0, np.int32), np.empty(0), np.empty(0)
    for d in range(len(starts) - 1 if len(edits.categories) else 0):
        hits = list_at(terms, d)
        for term in hits:
            for entry in list_at(edits.entries, term):
                if not _holds(list_at(edits.literals, entry), hits):
                    continue
                for other in list_at(edits.overlaps, entry):
                    hit = _place(other, hits)
                    for cue in range(sources.cues.starts[other], sources.cues.starts[other + 1] * (hit >= 0)):
                        owner = int(sources.cues.items[cue])
                        is_open = edits.is_learned[cue] and _place(cue, cues[starts[d] : count]) < 0
                        if is_open and _is_within(int(edits.categories[entry]), owner, parents, walk):
                            cues, shares = with_room(cues, count + 1), with_room(shares, count + 1)
                            amounts = with_room(amounts, count + 1)
                            cues[count] = cue
                            shares[count] = 1 - _asked(term, owner, list_at(fired, d), sources, edits, parents, walk)
                            amounts[count] = shares[count] * sources.cue_weights[cue] * values[terms.starts[d] + hit]
                            count += shares[count] > 0
        starts[d + 1] = count
    return Withheld(Lists(starts, cues[:count]), shares[:count], amounts[:count])


@inline
def _place(item: int, items: Array) -> int:
    for i in range(len(items)):
        if items[i] == item:
            return i
    return -1


@inline
def _holds(literals: Array, hits: Array) -> bool:
    holds = True
    for literal in literals:
        holds &= (_place(max(literal, ~literal), hits) >= 0) == (literal >= 0)
    return holds


@inline
def _is_within(category: int, ancestor: int, parents: Lists, walk: Walk) -> bool:
    start, stop = trace_lineage(category, parents, walk)
    return _place(ancestor, walk.lineages[start:stop]) >= 0


@inline
def _asked(term: int, category: int, rules: Array, sources: Sources, edits: Edits, parents: Lists, walk: Walk) -> float:
    """The highest share among the rules of a category, or of its descendants, that ask for a term."""
    share = 0.0
    for rule in rules:
        asks = sources.rule_kind[rule] != NEVER and _place(term, list_at(edits.asks, rule)) >= 0
        if asks and _is_within(int(sources.rule_category[rule]), category, parents, walk):
            share = max(share, float(edits.shares[rule]))
    return share
