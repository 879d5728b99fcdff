"""Counts what a category's rules match, each by itself and after the rules before it."""

import numpy as np

from ...dsl.native.arrays import Array, Lists, list_at, with_room
from ...dsl.native.intrinsics import unsigned
from ...dsl.native.jit import Held, inline, kernel
from ..matrix.index import clear_bits, has_bit, set_bit
from .plain import Material
from .problem import Problem, find_matches

# The columns of a tally. "New" matches are those of no earlier rule.
RIGHT, WRONG, NEW_RIGHT, NEW_WRONG = range(4)
FAMILIES = 4  # the right matches, with each counted as one part of its family
NEW_FAMILIES = 5
PROMINENCE = 6  # the sum, over the right matches, of the mean cue value of the rule's terms
IN_PARENT, IN_GRANDPARENT = 7, 8  # the wrong matches that are near misses
COLUMNS = 9


@kernel
def tally_rules(
    held: Held[Problem],
    material: Held[Material],
    positives: Array,
    parts: Array,
    starts: Array,
    all_literals: Array,
    parent: int,
    grandparent: int,
) -> Array:
    """A row for each of the rules, which are given as the fields of Lists. `parts` is beside `positives`.

    A parent of -1 asks for the counts alone, and not for the last three columns.
    """
    problem, rules, values, true = held.value, Lists(starts, all_literals), material.value.values, material.value.true
    tallies, covered = np.zeros((len(starts) - 1, COLUMNS)), 0
    for rank, document in enumerate(positives):
        set_bit(problem.is_positive, document)
        problem.rank_of[document] = rank
    for rule in range(len(tallies)):
        literals, tally, matches = list_at(rules, rule), tallies[rule], problem.matched.members
        for document in matches[: find_matches(problem.matrix, literals, matches)]:
            is_new = 1 - has_bit(problem.covered.bits, document)
            set_bit(problem.covered.bits, document)
            problem.covered.members[unsigned(covered)] = document
            covered += is_new
            if has_bit(problem.is_positive, document):
                part = parts[problem.rank_of[document]]
                tally[RIGHT], tally[NEW_RIGHT] = tally[RIGHT] + 1, tally[NEW_RIGHT] + is_new
                tally[FAMILIES], tally[NEW_FAMILIES] = tally[FAMILIES] + part, tally[NEW_FAMILIES] + is_new * part
                if parent >= 0:
                    tally[PROMINENCE] += _mean_value(problem.matrix.rows, values, int(document), literals)
            else:
                tally[WRONG], tally[NEW_WRONG] = tally[WRONG] + 1, tally[NEW_WRONG] + is_new
                for i in range(true.starts[document], true.starts[document + 1] if parent >= 0 else 0):
                    tally[IN_PARENT] += true.items[unsigned(i)] == parent
                    tally[IN_GRANDPARENT] += true.items[unsigned(i)] == grandparent
    clear_bits(problem.covered.bits, problem.covered.members[:covered])
    clear_bits(problem.is_positive, positives)
    return tallies


@kernel
def list_matches(held: Held[Problem], starts: Array, literals: Array) -> tuple[Array, Array]:
    """The documents that each rule matches. The rules and the result are the fields of Lists."""
    problem, ends, documents = held.value, np.zeros(len(starts), np.int64), np.empty(0, np.int32)
    for rule in range(len(starts) - 1):
        count = find_matches(problem.matrix, list_at(Lists(starts, literals), rule), problem.matched.members)
        ends[rule + 1] = ends[rule] + count
        documents = with_room(documents, ends[rule + 1])
        for i in range(count):
            documents[ends[rule] + i] = problem.matched.members[i]
    return ends, documents[: ends[len(ends) - 1]]


@inline
def _mean_value(rows: Lists, values: Array, document: int, literals: Array) -> float:
    total, count = 0.0, 0
    for literal in literals:
        for i in range(rows.starts[document], rows.starts[document + 1]):
            if rows.items[unsigned(i)] == literal:
                total, count = total + values[unsigned(i)], count + 1
                break
    return total / count
