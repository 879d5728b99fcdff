"""Picks a category's plain rules: single terms that together reach its documents, and those that are most precise.

A family of near copies counts as one document. A document that one rule reaches still counts for a part, since a
new document may have only one of the terms that this one has.
"""

from typing import NamedTuple

import numpy as np

from ...dsl.native.arrays import Array, Lists, list_at
from ...dsl.native.intrinsics import unsigned
from ...dsl.native.jit import Held, helper, hold, inline, kernel
from ..matrix.index import frequency
from .problem import Problem

_SMOOTHING = 2.0  # wrong matches that every term is taken to have
_LEAST_PRECISION, _LEAST_LIFT = 0.03, 2.4
_BROAD_GAIN = 0.2  # in a broad category, the part of the way from its share to certainty that a term must go
_BROAD, _LEAST_SIGMAS = 0.3, 3.5  # from this share of all documents, many terms look precise by chance alone
_NAME_SCALE = 3.0  # a word of the category's name is so much more welcome
_STILL_NEEDED = 0.65  # the part of a document that is left to reach after each rule that reaches it
_LEAST_GAIN = 0.006  # times the root of the number of families
_PRECISE, _PRECISE_SUPPORT, _PRECISE_SCALE = 0.4, 5, 0.3  # a term that earns its place by raising confidences
_CLEARLY = 0.25  # the gain in precision for which a phrase may join one of its words
_MOST_VIEWED = 2000  # documents; of a larger category, an even spread shows which terms overlap


class Material(NamedTuple):
    """What the plain rules of all categories are picked from."""

    values: Array  # float32, beside the matrix's rows
    families: Array  # int32, by document
    shapes: Array  # by term: from 0 to 1, how fit it looks to be a rule
    parts: Lists  # by stemmed term: those that it holds
    bases: Array  # int32, by exact term: its stemmed word
    true: Lists  # by document: its categories


@kernel
def hold_material(material: Material) -> Held[Material]:
    return hold(material)


class _Candidates(NamedTuple):
    terms: Array  # int32
    precisions: Array
    merits: Array  # what reaching one document is worth
    bonuses: Array  # what raising one document's confidence is worth


@kernel
def pick_terms(
    held: Held[Problem],
    source: Held[Material],
    positives: Array,
    needs: Array,
    named: Array,
    barred: Array,
    limits: Array,
) -> Array:
    """The terms, the most useful first.

    `positives` are in the order of their families, and `needs` says what each counts for. `limits` are the most
    terms to pick, and the fewest families that must hold one.
    """
    problem, material, families = held.value, source.value, 0
    for i in range(len(positives)):
        families += i == 0 or material.families[positives[i]] != material.families[positives[i - 1]]
    candidates = _list_candidates(problem, material, positives, families, named, barred, int(limits[1]))
    step = len(positives) // _MOST_VIEWED + 1
    holders, prominence = _holders(problem, material.values, positives[::step], candidates.terms)
    weights = needs[::step] * step
    left, best = weights.copy(), np.zeros(len(weights))
    picked, count = np.empty(len(candidates.terms), np.int32), 0
    while count < min(limits[0], len(picked)):
        chosen, most = -1, _LEAST_GAIN * np.sqrt(families)
        for place in range(len(picked)):
            reach = rise = 0.0
            for i in range(holders.starts[place], holders.starts[place + 1] if candidates.merits[place] else 0):
                d = unsigned(holders.items[unsigned(i)])
                reach += left[d] * prominence[unsigned(i)]
                rise += weights[d] * prominence[unsigned(i)] * max(0.0, candidates.precisions[place] - best[d] - 0.1)
            gain = reach * candidates.merits[place] + rise * candidates.bonuses[place]
            if gain > most:
                chosen, most = place, gain
        if chosen < 0:
            break
        picked[count], count = candidates.terms[chosen], count + 1
        for d in list_at(holders, chosen):
            left[d], best[d] = left[d] * _STILL_NEEDED, max(best[d], candidates.precisions[chosen])
        _strike_kin(candidates, chosen, material)
    return picked[:count]


@helper
def _list_candidates(
    problem: Problem, material: Material, positives: Array, families: int, named: Array, barred: Array, support: int
) -> _Candidates:
    tp, in_families, mark, count = problem.tp, problem.gone, problem.place_of, 0
    for document in positives:
        for term in list_at(problem.matrix.rows, document):
            problem.touched[unsigned(count)] = term
            count += tp[unsigned(term)] == 0
            tp[unsigned(term)] += 1
            in_families[unsigned(term)] += mark[unsigned(term)] != material.families[document] + 1
            mark[unsigned(term)] = material.families[document] + 1
    for term in named:
        mark[term] = -1
    for term in barred:
        mark[term] = -2
    prior, kept = len(positives) / problem.matrix.size, 0
    found = _Candidates(np.empty(count, np.int32), np.empty(count), np.empty(count), np.empty(count))
    for term in problem.touched[:count]:
        if not material.shapes[term]:
            continue
        right, is_named, precision = in_families[term], mark[term] == -1, _precision(problem, int(term))
        scale = _NAME_SCALE if is_named else 1.0
        is_telling = precision >= max(
            _LEAST_PRECISION / scale, min(_LEAST_LIFT * prior, prior + _BROAD_GAIN * (1 - prior))
        )
        matches = frequency(problem.matrix, term)
        excess, spread = tp[term] - matches * prior, np.sqrt(matches * prior * (1 - prior))
        is_telling &= excess >= _LEAST_SIGMAS * spread or prior < _BROAD or is_named
        is_phrase = len(list_at(material.parts, _base(int(term), material))) > 1
        is_sound = right >= max(support, 1 + is_phrase) and matches > 1
        if is_telling and is_sound and mark[term] != -2 and not _is_needlessly_exact(problem, int(term), material):
            found.terms[kept], found.precisions[kept] = term, precision
            found.merits[kept] = (
                np.sqrt(precision) * material.shapes[term] * (scale if is_named else right / (right + 0.5))
            )
            is_precise = precision >= _PRECISE and right >= _PRECISE_SUPPORT
            found.bonuses[kept] = _PRECISE_SCALE * material.shapes[term] * is_precise
            kept += 1
    for terms in (problem.touched[:count], named, barred):
        for term in terms:
            tp[term] = in_families[term] = mark[term] = 0
    return _Candidates(found.terms[:kept], found.precisions[:kept], found.merits[:kept], found.bonuses[:kept])


@inline
def _precision(problem: Problem, term: int) -> float:
    right = problem.gone[term]
    return right / (right + frequency(problem.matrix, term) - problem.tp[term] + _SMOOTHING)


@inline
def _is_needlessly_exact(problem: Problem, term: int, material: Material) -> bool:
    """An exact term must keep most of its stem's right matches, and lose many wrong ones."""
    base = _base(term, material)
    others, right_others = (
        frequency(problem.matrix, base) - frequency(problem.matrix, term),
        problem.tp[base] - problem.tp[term],
    )
    is_better = others >= 10 and (right_others + 1) / others <= _precision(problem, term) / 6
    return base != term and not (is_better and problem.gone[term] >= max(4, 0.75 * problem.gone[base]))


@inline
def _base(term: int, material: Material) -> int:
    stemmed = len(material.parts.starts) - 1
    return int(material.bases[term - stemmed]) if term >= stemmed else term


@helper
def _holders(problem: Problem, values: Array, documents: Array, terms: Array) -> tuple[Lists, Array]:
    """For each term, the places of the documents that hold it, and its value there as a share of their highest."""
    rows, starts = problem.matrix.rows, np.zeros(len(terms) + 2, np.int64)
    for place in range(len(terms)):
        problem.place_of[terms[place]] = place + 1
    for document in documents:
        for term in list_at(rows, document):
            starts[unsigned(problem.place_of[unsigned(term)] + 1)] += problem.place_of[unsigned(term)] > 0
    for place in range(len(terms)):
        starts[place + 2] += starts[place + 1]
    items, prominence = np.empty(starts[len(terms) + 1], np.int32), np.empty(starts[len(terms) + 1])
    for d, document in enumerate(documents):
        highest = 0.0
        for i in range(rows.starts[document], rows.starts[document + 1]):
            highest = max(highest, values[unsigned(i)])
        for i in range(rows.starts[document], rows.starts[document + 1]):
            after = problem.place_of[unsigned(rows.items[unsigned(i)])]
            if after:
                items[starts[after]], prominence[starts[after]] = d, values[i] / highest
                starts[after] += 1
    for term in terms:
        problem.place_of[term] = 0
    return Lists(starts[: len(terms) + 1], items), prominence


@inline
def _strike_kin(candidates: _Candidates, chosen: int, material: Material) -> None:
    """Rule out the chosen term, its stem, and the terms that hold it and are not clearly more precise."""
    term = int(candidates.terms[chosen])
    for place in range(len(candidates.terms)):
        is_struck = place == chosen or candidates.terms[place] == _base(term, material)
        for part in list_at(material.parts, _base(int(candidates.terms[place]), material)):
            is_struck |= part == term and candidates.precisions[place] < candidates.precisions[chosen] + _CLEARLY
        if is_struck:
            candidates.merits[place] = 0.0
