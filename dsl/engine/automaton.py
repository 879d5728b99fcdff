"""The word-level Aho-Corasick automaton: its tables, and the kernel that builds them.

A symbol is a stem or a wildcard pattern, and 0 is any other word. A term is a state: symbol s alone is
state s, and longer phrases follow. A word has one stem but may fit many patterns, so failure links
join only the states that are spelt in stems; those with a pattern are followed as a set.
"""

from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, row_of_each
from ..native.intrinsics import prefetch, unsigned
from ..native.jit import inline, quick_kernel

_FILTER_BITS_AN_EDGE = 64


class Automaton(NamedTuple):
    edge_keys: Array  # int64, an open-addressing table at most half full: state << 32 | symbol, or 0
    edge_targets: Array  # int32, beside edge_keys
    failure: Array  # int32, by state: its longest proper suffix that is a state, which has a lower number
    phrase_end: Array  # int32, by state: its longest suffix that is a term of several words, or 0
    has_edges: Array  # uint8, by state
    pair_filter: Array  # int64: bits that are set for all pairs of stems that are adjacent in a phrase
    stems: int  # symbols 1 to `stems` are stems
    patterns: int  # and this many after them are patterns
    has_pattern_phrases: bool  # whether any term of several words holds a pattern


def build_automaton(terms: Lists, stems: int, patterns: int) -> tuple[Automaton, Array]:
    """Build from each term's symbols. Also returns each term's state."""
    most_edges = len(terms.items) - (len(terms.starts) - 1)
    states = 1 + stems + patterns + most_edges
    slots = 1 << (2 * most_edges).bit_length()
    automaton = Automaton(
        np.zeros(slots, np.int64),
        np.zeros(slots, np.int32),
        np.zeros(states, np.int32),
        np.zeros(states, np.int32),
        np.zeros(states, np.uint8),
        np.zeros(max(1, slots * _FILTER_BITS_AN_EDGE // 256), np.int64),
        stems,
        patterns,
        bool((np.diff(terms.starts)[row_of_each(terms.starts)[terms.items > stems]] > 1).any()),
    )
    state_of, used = _add_terms(automaton, terms)
    failure, phrase_end, has_edges = (by_state[:used] for by_state in automaton[2:5])
    return automaton._replace(failure=failure, phrase_end=phrase_end, has_edges=has_edges), state_of


@quick_kernel
def _add_terms(automaton: Automaton, terms: Lists) -> tuple[Array, int]:
    """Grow all terms by a word at a time, so that the suffixes of a new state exist already."""
    starts, symbols = terms
    count = len(starts) - 1
    state_of, growing = np.empty(count, np.int32), np.empty(count, np.int32)
    has_pattern = np.empty(count, np.bool_)
    for term in range(count):
        state_of[term], growing[term] = symbols[starts[term]], term
        has_pattern[term] = state_of[term] > automaton.stems
    used = 1 + automaton.stems + automaton.patterns
    depth = 1
    while count:
        kept = 0
        for term in growing[:count]:
            at = starts[term] + depth
            if at == starts[term + 1]:
                continue
            state, symbol = int(state_of[term]), int(symbols[at])
            has_pattern[term] |= symbol > automaton.stems
            slot = _edge_slot(automaton.edge_keys, state, symbol)
            if automaton.edge_keys[slot] == 0:
                automaton.edge_keys[slot], automaton.edge_targets[slot] = state << 32 | symbol, used
                automaton.has_edges[state] = 1
                if not has_pattern[term]:
                    automaton.failure[used] = step(automaton, automaton.failure[state], symbol)
                    automaton.phrase_end[used] = automaton.phrase_end[automaton.failure[used]]
                    bit = pair_bit(automaton.pair_filter, int(symbols[at - 1]), symbol)
                    automaton.pair_filter[bit >> 6] |= 1 << (bit & 63)
                used += 1
            state_of[term] = automaton.edge_targets[slot]
            if at + 1 == starts[term + 1]:
                automaton.phrase_end[state_of[term]] = state_of[term]
            growing[kept] = term
            kept += 1
        count, depth = kept, depth + 1
    return state_of, used


@inline
def pair_bit(pair_filter: Array, first: int, second: int) -> int:
    return ((first << 32 | second) * 0x2545F4914F6CDD1D >> 34) & (64 * len(pair_filter) - 1)


@inline
def _home(keys: Array, state: int, symbol: int) -> int:
    return ((state << 32 | symbol) * 0x369DEA0F31A53F85 >> 34) & (len(keys) - 1)


@inline
def prefetch_edge(automaton: Automaton, state: int, symbol: int) -> None:
    prefetch(automaton.edge_keys, _home(automaton.edge_keys, state, symbol))
    prefetch(automaton.edge_targets, _home(automaton.edge_keys, state, symbol))


@inline
def _edge_slot(keys: Array, state: int, symbol: int) -> int:
    key, slot = state << 32 | symbol, _home(keys, state, symbol)
    while keys[unsigned(slot)] != key and keys[unsigned(slot)] != 0:
        slot = (slot + 1) & (len(keys) - 1)
    return slot


@inline
def follow(automaton: Automaton, state: int, symbol: int) -> int:
    """Where an edge leads, or 0."""
    return automaton.edge_targets[unsigned(_edge_slot(automaton.edge_keys, state, symbol))]


@inline
def step(automaton: Automaton, state: int, symbol: int) -> int:
    """The longest state that the text ends in after one more stem."""
    while state:
        target = follow(automaton, state, symbol)
        if target:
            return target
        state = automaton.failure[unsigned(state)]
    return symbol
