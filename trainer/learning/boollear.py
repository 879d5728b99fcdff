"""BOOLLEAR (Zhao, Cox, Albright and Jin), with the paper's steps as functions.

A rule is an array of literals: a term's number for its presence, and the complement for its absence.
"""

from typing import NamedTuple

import numpy as np

from ...dsl.native.arrays import Array, is_among, list_at, with_room
from ...dsl.native.intrinsics import popcount, unsigned
from ...dsl.native.jit import Held, helper, inline, kernel
from ..indexing.index import clear_bits, count_holding, frequency, has_bit, holds, set_bit
from ..learned import Bars
from .candidates import Candidates, list_candidates
from .problem import (
    NEGATIVES,
    POSITIVES,
    Problem,
    dismiss,
    f1,
    find_matches,
    g_score,
    pose,
    remove_covered,
    smoothed_precision,
)

# For each true one. Among millions of documents, a tiny category's best rule is often a common word, by chance.
_MOST_FALSE_MATCHES = 1000

_STEPS_A_SEARCH = 32  # through a list of documents, that take as long as finding one in it


class Search(NamedTuple):
    """The paper's options, with its defaults."""

    m: float = 8.0
    g: float = 8.0
    tries_out: int = 50
    tries_in: int = 150
    support: int = 3
    candidates: int = 500
    # Beyond the paper:
    patience: int = 0  # how many rules that fail to raise F1 are kept before the search ends
    longest: int = 1 << 20  # the most terms in a rule
    most: int = 1000  # rules; without a limit, a vast category would cost the square of its positives


class _Found(NamedTuple):
    length: int
    precision: float
    tp: int
    fp: int


@kernel
def learn_rule_set(
    held: Held[Problem], positives: Array, covered: Array, bars: Bars, search: Search
) -> tuple[Array, Array]:
    """A category's rules, as the fields of Lists. `covered` lists documents that other rules match already."""
    problem = held.value
    pose(problem, positives)
    negatives = problem.sizes[NEGATIVES]
    remove_covered(problem, covered)
    starts, literals = np.zeros(len(positives) + 1, np.int64), np.empty(16, np.int32)
    rules, failures, likely_g = 0, 0, 0.0
    while problem.sizes[POSITIVES] >= search.support and rules < search.most:
        candidates = list_candidates(problem, positives, search.g, search.support, search.candidates, likely_g)
        likely_g = 0.9 * candidates.last_g
        rule, found = best_rule(problem, candidates, bars, search)
        if not found.length or found.fp > _MOST_FALSE_MATCHES * found.tp:
            break
        tp, fp = len(positives) - problem.sizes[POSITIVES], negatives - problem.sizes[NEGATIVES]
        failures += f1(tp + found.tp, fp + found.fp, len(positives)) <= f1(tp, fp, len(positives))  # step 8
        if failures > search.patience:
            break
        starts[rules + 1] = starts[rules] + found.length
        literals = with_room(literals, starts[rules + 1])
        for i in range(found.length):
            literals[starts[rules] + i] = rule[i]
        rules += 1
        matches = problem.matched.members
        remove_covered(problem, matches[: find_matches(problem.matrix, rule[: found.length], matches)])
    dismiss(problem, positives)
    return starts[: rules + 1], literals[: starts[rules]]


@helper
def best_rule(problem: Problem, candidates: Candidates, bars: Bars, search: Search) -> tuple[Array, _Found]:
    """Steps 2 to 7: grow a rule from each candidate in turn, and keep the most precise."""
    best, rule = np.empty(len(candidates.terms), np.int32), np.empty(len(candidates.terms), np.int32)
    cover = np.empty(candidates.positives.shape[1], np.int64)
    found, tries = _Found(0, -np.inf, 0, 0), 0
    for first in range(len(candidates.terms)):
        term = int(candidates.terms[first])
        tp = problem.tp[term] + 0  # widened, so that the helpers are compiled once
        fp = frequency(problem.matrix, term) - problem.gone[term] - tp
        if tp * problem.sizes[NEGATIVES] <= fp * problem.sizes[POSITIVES]:
            continue  # it speaks against the category, so it can only qualify a rule
        grown = grow_rule(problem, candidates, first, tp, fp, found.precision, search, rule, cover)
        if grown.precision > found.precision and not _is_barred(rule[: grown.length], bars):  # step 6
            found, tries, best, rule = grown, 0, rule, best
        else:
            tries += 1
            if tries == search.tries_out:
                break
    return best, found


@inline
def _is_barred(rule: Array, bars: Bars) -> bool:
    for bar in range(len(bars.starts) - 1):
        unmet = 0
        for part in range(bars.starts[bar], bars.starts[bar + 1]):
            is_met = False
            for barred in list_at(bars.literals, part):
                for literal in rule:
                    is_met |= literal == barred
            unmet += not is_met
        if unmet == 0:
            return True
    return False


@inline
def grow_rule(
    problem: Problem,
    candidates: Candidates,
    last: int,
    tp: int,
    fp: int,
    to_beat: float,
    search: Search,
    rule: Array,
    cover: Array,
) -> _Found:
    """Steps 2 to 5. `cover` has a bit for each positive that the rule matches; `problem.matched` its negatives."""
    prior = problem.sizes[POSITIVES] / (problem.sizes[POSITIVES] + problem.sizes[NEGATIVES])
    rule[0] = candidates.terms[last]
    for i in range(len(cover)):
        cover[i] = candidates.positives[last, i]
    length, listed, error = 1, 0, 0.0
    precision = smoothed_precision(tp, fp, prior, search.m)
    while length < search.longest:
        error += tp / (tp + fp) - smoothed_precision(tp, fp, prior, search.m)
        if not is_improvable(problem, tp, fp, smoothed_precision(tp, 0, prior, search.m) - error, precision, search):
            break
        if smoothed_precision(tp, 0, prior, search.m) - error <= to_beat:
            break  # nothing that grows from here could win step 6
        listed = _list_negatives(problem, rule[length - 1], listed, length == 1)
        so_far = _Found(length, precision, tp, fp)
        last, present, better = best_qualifier(problem, candidates, last, so_far, prior, error, search, cover)
        if last < 0:
            break
        rule[length] = candidates.terms[last] if present else ~candidates.terms[last]
        for i in range(len(cover)):
            cover[i] &= candidates.positives[last, i] if present else ~candidates.positives[last, i]
        length, precision, tp, fp = better
    clear_bits(problem.matched.bits, problem.matched.members[:listed])
    return _Found(length, precision, tp, fp)


@inline
def is_improvable(problem: Problem, tp: int, fp: int, at_best: float, precision: float, search: Search) -> bool:
    """Step 3: could a perfect term be significant, and raise the estimated precision?"""
    return g_score(tp, 0, tp, fp, problem.n_ln_n) >= search.g and at_best > precision


@inline
def best_qualifier(
    problem: Problem,
    candidates: Candidates,
    last: int,
    rule: _Found,
    prior: float,
    error: float,
    search: Search,
    cover: Array,
) -> tuple[int, bool, _Found]:
    """Steps 4 and 5: the place of the later candidate whose presence or absence helps most, or -1."""
    best, best_place, best_present, tries = rule, -1, False, 0
    for place in range(last + 1, len(candidates.terms)):
        with_tp = 0
        for i in range(len(cover)):
            with_tp += popcount(cover[i] & candidates.positives[unsigned(place), i])
        tries += 1
        # The positives are few, and often show that counting the negatives would be in vain.
        if _could_win(with_tp, rule, best.precision + error, prior, search, problem.n_ln_n) or _could_win(
            rule.tp - with_tp, rule, best.precision + error, prior, search, problem.n_ln_n
        ):
            with_fp = count_holding(problem.matrix, candidates.terms[unsigned(place)], problem.matched, rule.fp)
            present = with_tp * rule.fp > with_fp * rule.tp
            tp, fp = (with_tp, with_fp) if present else (rule.tp - with_tp, rule.fp - with_fp)
            precision = smoothed_precision(tp, fp, prior, search.m) - error
            is_significant = g_score(tp, fp, rule.tp, rule.fp, problem.n_ln_n) >= search.g
            if tp >= search.support and is_significant and precision > best.precision:
                best, best_place, best_present, tries = _Found(rule.length + 1, precision, tp, fp), place, present, 0
        if tries == search.tries_in:
            break
    return best_place, best_present, best


@inline
def _could_win(tp: int, rule: _Found, to_beat: float, prior: float, search: Search, n_ln_n: Array) -> bool:
    return (
        tp >= search.support
        and tp + prior * search.m > (to_beat - 1e-9) * (tp + search.m)
        and g_score(tp, 0, rule.tp, rule.fp, n_ln_n) >= search.g
    )


@inline
def _list_negatives(problem: Problem, literal: int, listed: int, is_first: bool) -> int:
    """Bring `problem.matched` up to date with the rule's latest literal, and return its size."""
    members, bits = problem.matched
    count = 0
    if is_first:
        for document in list_at(problem.matrix.postings, literal):
            members[unsigned(count)] = document
            count += 1 - (has_bit(problem.is_positive, document) | has_bit(problem.covered.bits, document))
    else:
        clear_bits(bits, members[:listed])
        for document in members[:listed]:
            members[unsigned(count)] = document
            count += holds(problem.matrix, max(literal, ~literal), document) == (literal >= 0)
    for document in members[:count]:
        set_bit(bits, document)
    return count


@kernel
def count_matches(held: Held[Problem], positives: Array, starts: Array, literals: Array) -> Array:
    """For each rule by itself, how many positives and how many negatives it matches."""
    problem = held.value
    counts = np.zeros((len(starts) - 1, 2), np.int64)
    for document in positives:
        set_bit(problem.is_positive, document)
    for rule in range(len(counts)):
        own, matches = literals[starts[rule] : starts[rule + 1]], problem.matched.members
        if len(own) == 1 and len(list_at(problem.matrix.postings, own[0])) > _STEPS_A_SEARCH * len(positives):
            postings = list_at(problem.matrix.postings, own[0])  # of a common term, which grow with the corpus
            for document in positives:
                counts[rule, 0] += is_among(document, postings)
            counts[rule, 1] = len(postings) - counts[rule, 0]
            continue
        for document in matches[: find_matches(problem.matrix, own, matches)]:
            counts[rule, 1 - has_bit(problem.is_positive, document)] += 1
    clear_bits(problem.is_positive, positives)
    return counts
