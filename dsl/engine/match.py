"""From words to the terms that each document hits."""

from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, list_at, with_room
from ..native.intrinsics import part_of, prefetch, unsigned
from ..native.jit import inline, kernel
from ..text.scanner import Words
from .automaton import Automaton, follow, pair_bit, prefetch_edge, step

HAS_PATTERNS = -(1 << 31)
STEM = ~HAS_PATTERNS


class Symbols(NamedTuple):
    """What each word number means to the automaton."""

    stem: Array  # int32, with HAS_PATTERNS where the word fits any
    patterns: Lists  # list 2n has those of number n


class Hits(NamedTuple):
    """Document d hits `terms[starts[d] : starts[d + 1]]`, each listed once."""

    starts: Array  # int64
    terms: Array  # int32
    counts: Array  # int32: how often the term occurs
    firsts: Array  # int32: the position of the word that ends its first occurrence
    lengths: Array  # int32, by document: its number of words


class MatchScratch(NamedTuple):
    counts: Array  # int32, by state; zero between documents
    terms: Array  # int32
    firsts: Array  # int32
    live: Array  # int32: two rows for the states that hold a pattern


def match_scratch(automaton: Automaton) -> MatchScratch:
    size = len(automaton.failure) + 1
    counts, terms, firsts = np.zeros((3, size), np.int32)
    return MatchScratch(counts, terms, firsts, np.zeros((2, size), np.int32))


@kernel
def match(words: Words, symbols: Symbols, automaton: Automaton, scratch: MatchScratch, more: Lists) -> Hits:
    """`more` has no lists, or for each document the terms that the positional stage found."""
    documents = len(words.starts) - 1
    starts, lengths = np.zeros(documents + 1, np.int64), np.empty(documents, np.int32)
    longest = 0
    for d in range(documents):
        lengths[d] = words.starts[d + 1] - words.starts[d]
        longest = max(longest, lengths[d])
    states, pairs = np.empty(longest, np.int32), np.empty(longest + 1, np.int32)
    size = len(words.numbers)
    terms, counts, firsts = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32)
    for d in range(documents):
        numbers = words.numbers[words.starts[d] : words.starts[d + 1]]
        found, flags = _match_stems(numbers, symbols.stem, automaton, scratch, states, pairs)
        if flags & HAS_PATTERNS and automaton.has_pattern_phrases:
            found = _match_patterns(numbers, symbols, automaton, scratch, states, pairs, found)
        elif flags & HAS_PATTERNS:
            patterned = part_of(pairs, 0, _list_patterned(numbers, symbols.stem, pairs))
            for position in patterned:
                prefetch(symbols.patterns.items, symbols.patterns.starts[unsigned(2 * numbers[unsigned(position)])])
            for position in patterned:
                for pattern in list_at(symbols.patterns, 2 * numbers[unsigned(position)]):
                    found = _hit(scratch, pattern, position, found)
        if len(more.starts):
            for term in list_at(more, d):
                found = _hit(scratch, term, 0, found)
        first = starts[d]
        starts[d + 1] = end = first + found
        if end > len(terms):
            terms, counts, firsts = with_room(terms, end), with_room(counts, end), with_room(firsts, end)
        for i in range(found):
            term, place = scratch.terms[unsigned(i)], unsigned(first + i)
            terms[place], counts[place], firsts[place] = term, scratch.counts[unsigned(term)], scratch.firsts[i]
            scratch.counts[unsigned(term)] = 0
    end = starts[documents]
    return Hits(starts, terms[:end], counts[:end], firsts[:end], lengths)


@inline
def _hit(scratch: MatchScratch, term: int, position: int, found: int) -> int:
    before = scratch.counts[unsigned(term)]
    scratch.counts[unsigned(term)] = before + 1
    scratch.terms[unsigned(found)], scratch.firsts[unsigned(found)] = term, position
    return found + (before == 0)


@inline
def _match_stems(
    numbers: Array, stem: Array, automaton: Automaton, scratch: MatchScratch, states: Array, pairs: Array
) -> tuple[int, int]:
    """Record the terms that are spelt in stems, leave the state after each word in `states`, and OR all stems.

    After a pair of words that is in no phrase, the state is just the second word's symbol. So loops
    without branches set that for every word, and the automaton steps only at the other pairs.
    """
    known = flags = 0
    for position in range(len(numbers)):
        flagged = stem[unsigned(numbers[position])]
        symbol, flags = flagged & STEM, flags | flagged
        states[position], pairs[unsigned(known)] = symbol, position
        known += symbol != 0
    pair_filter = automaton.pair_filter
    found = paired = previous = 0
    adjacent = -1
    for i in range(known):
        position = pairs[i]
        symbol = states[unsigned(position)]
        found = _hit(scratch, symbol, position, found)
        bit = pair_bit(pair_filter, previous, symbol)
        pairs[unsigned(paired)] = position
        paired += pair_filter[unsigned(bit >> 6)] >> (bit & 63) & (position == adjacent)
        previous, adjacent = symbol, position + 1
    for i in range(paired):
        prefetch_edge(automaton, states[unsigned(pairs[i] - 1)], states[unsigned(pairs[i])])
    for i in range(paired):
        position = pairs[i]
        state = step(automaton, states[unsigned(position - 1)], states[unsigned(position)])
        states[unsigned(position)] = state
        term = automaton.phrase_end[unsigned(state)]
        while term:
            found = _hit(scratch, term, position, found)
            term = automaton.phrase_end[unsigned(automaton.failure[unsigned(term)])]
    return found, flags


@inline
def _list_patterned(numbers: Array, stem: Array, places: Array) -> int:
    """List the positions of the words that fit any pattern, and return their number."""
    count = 0
    for at in range(len(numbers)):
        places[unsigned(count)] = at
        count += stem[unsigned(numbers[at])] < 0
    return count


@inline
def _match_patterns(
    numbers: Array,
    symbols: Symbols,
    automaton: Automaton,
    scratch: MatchScratch,
    states: Array,
    places: Array,
    found: int,
) -> int:
    """Record the terms that hold a pattern, by following every phrase that is under way."""
    live, alive, count, done, position = scratch.live, 0, _list_patterned(numbers, symbols.stem, places), 0, -1
    while position + 1 < len(numbers) and (alive or done < count):
        position = position + 1 if alive else int(places[done])
        number, patterns = unsigned(numbers[position]), list_at(symbols.patterns, 2 * numbers[position])
        done += symbols.stem[number] < 0
        before, after = live[position & 1], live[~position & 1]
        reached = 0
        for state in before[:alive]:
            reached = _advance(automaton, state, symbols.stem[number] & STEM, after, reached)
        for pattern in patterns:
            found = _hit(scratch, pattern, position, found)
            after[reached] = pattern
            reached += 1
            for state in before[:alive]:
                reached = _advance(automaton, state, pattern, after, reached)
            state = states[unsigned(position - 1)] if position else 0
            while state:
                reached = _advance(automaton, state, pattern, after, reached)
                state = automaton.failure[unsigned(state)]
        alive = 0
        for state in after[:reached]:
            if automaton.phrase_end[state]:
                found = _hit(scratch, state, position, found)
            after[alive] = state
            alive += automaton.has_edges[state] != 0
    return found


@inline
def _advance(automaton: Automaton, state: int, symbol: int, after: Array, reached: int) -> int:
    after[reached] = follow(automaton, state, symbol) if automaton.has_edges[state] else 0
    return reached + (after[reached] != 0)
