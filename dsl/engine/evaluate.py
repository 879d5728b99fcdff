"""From term hits to the rules that fire.

A rule is a branching program over the document's term bits, as long as the rule's own text. Only the
rules that are anchored on a term that was hit are run.
"""

from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, with_room
from ..native.intrinsics import prefetch, unsigned
from ..native.jit import inline, kernel

FIRES, FAILS = -1, -2  # where a program ends


class Programs(NamedTuple):
    anchored: Lists  # by term: rules that cannot fire without it or another of their anchors
    guards: Array  # int32, beside anchored.items: one more term that the rule needs, or the anchor again
    unanchored: Array  # int32: rules that can fire with no term hit
    entry: Array  # int32, by rule: its first test; or FIRES, if its anchor and its guard are all that it asks for
    # Test t asks whether `bits[word[t]] & mask[t] == wanted[t]`, and leads to an earlier test or an end.
    word: Array  # int32
    mask: Array  # int64
    wanted: Array  # int64
    if_yes: Array  # int32
    if_no: Array  # int32


class EvaluateScratch(NamedTuple):
    bits: Array  # int64: a bit for each term; zero between documents
    candidates: Array  # int32
    tried: Array  # uint8, by rule; zero between documents


def evaluate_scratch(programs: Programs) -> EvaluateScratch:
    return EvaluateScratch(
        np.zeros(len(programs.anchored.starts) // 64 + 1, np.int64),
        np.zeros(len(programs.guards) + len(programs.unanchored) + 1, np.int32),
        np.zeros(len(programs.entry), np.uint8),
    )


@kernel
def evaluate(hits: Lists, lengths: Array, programs: Programs, scratch: EvaluateScratch) -> Lists:
    """The rules that fire, from each document's terms and number of words."""
    documents = len(lengths)
    starts, fired = np.zeros(documents + 1, np.int64), np.empty(16 * documents, np.int32)
    bits, candidates, tried = scratch
    count = 0
    for d in range(documents):
        terms = hits.items[hits.starts[d] : hits.starts[d + 1]]
        for term in terms:
            bits[unsigned(term >> 6)] |= 1 << (term & 63)
            prefetch(programs.guards, programs.anchored.starts[unsigned(term)])
            prefetch(programs.anchored.items, programs.anchored.starts[unsigned(term)])
        found = _candidates(terms, programs, bits, candidates) if lengths[d] else 0
        if count + found > len(fired):
            fired = with_room(fired, count + found)
        for rule in candidates[:found]:
            prefetch(programs.entry, rule)
            prefetch(tried, rule)
        for rule in candidates[:found]:
            test = programs.entry[unsigned(rule)]
            prefetch(programs.word, test)
            prefetch(programs.mask, test)
            prefetch(programs.wanted, test)
            prefetch(programs.if_yes, test)
            prefetch(programs.if_no, test)
        for rule in candidates[:found]:
            if not tried[unsigned(rule)]:
                tried[unsigned(rule)] = 1
                fired[unsigned(count)] = rule
                count += _run(programs, rule, bits)
        for rule in candidates[:found]:
            tried[unsigned(rule)] = 0
        for term in terms:
            bits[unsigned(term >> 6)] = 0
        starts[d + 1] = count
    return Lists(starts, fired[:count])


@inline
def _candidates(terms: Array, programs: Programs, bits: Array, out: Array) -> int:
    starts, rules = programs.anchored
    found = len(programs.unanchored)
    for i in range(found):
        out[i] = programs.unanchored[i]
    for term in terms:
        for i in range(starts[unsigned(term)], starts[unsigned(term + 1)]):
            guard = programs.guards[unsigned(i)]
            out[unsigned(found)] = rules[unsigned(i)]
            found += bits[unsigned(guard >> 6)] >> (guard & 63) & 1
    return found


@inline
def _run(programs: Programs, rule: int, bits: Array) -> bool:
    test = programs.entry[unsigned(rule)]
    while test >= 0:
        t = unsigned(test)
        holds = bits[unsigned(programs.word[t])] & programs.mask[t] == programs.wanted[t]
        test = programs.if_yes[t] if holds else programs.if_no[t]
    return test == FIRES
