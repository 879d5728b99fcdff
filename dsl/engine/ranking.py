"""Each document's likeliest labels, whether or not they are tagged."""

import numpy as np

from ..native.arrays import Array, Lists, list_at
from ..native.intrinsics import unsigned
from ..native.jit import inline, quick_kernel
from .decide import DecideScratch, Deciding
from .evidence import Overrides, Sources
from .hierarchy import Walk, is_forbidden, set_forbidden
from .scores import Scores

_LEAST = 1e-300


def label_shares(shares: Array, parents: Lists) -> Array:
    """By category, the chance that a document in it is labelled with it: a scorer's share, or 1 for a leaf."""
    return np.where(np.bincount(parents.items, minlength=len(shares)) > 0, shares, 1.0)


@quick_kernel
def rank(scores: Scores, others: Scores, overrides: Overrides, shares: Array, top: int, deciding: Deciding) -> Scores:
    """The `top` categories of each document, the best first. `others` counts for those that `scores` lacks.

    A category's score is multiplied by its share: the chance that a document in it is labelled with it.
    """
    parents, scratch, walk = deciding.hierarchy.parents, deciding.scratch, deciding.walk
    documents, own, chosen = len(scores.starts) - 1, scratch.own, scratch.chosen
    size = min(top * documents, len(scores.scores) + len(others.scores) + len(overrides.decisive.items))
    ranked = Scores(np.zeros(documents + 1, np.int64), np.empty(size, np.int32), np.empty(size))
    for d in range(documents):
        count, never = 0, list_at(overrides.never, d)
        for category in list_at(overrides.decisive, d):
            count = _offer(category, 1.0 if shares[category] > 0 else 0.0, scratch, count)
        for rows in (scores, others):
            for row in range(rows.starts[d], rows.starts[d + 1]):
                category = int(rows.categories[row])
                count = _offer(category, float(rows.scores[row] * shares[category]), scratch, count)
        set_forbidden(never, walk, True)
        first, kept = ranked.starts[d], 0
        best = ranked.categories[first : first + top], ranked.scores[first : first + top]
        for category in chosen[:count]:
            kept = _keep_if_among_best(int(category), float(own[category]), best, kept, parents, walk)
            own[category] = 0.0
        set_forbidden(never, walk, False)
        ranked.starts[d + 1] = first + kept
    size = ranked.starts[documents]
    return Scores(ranked.starts, ranked.categories[:size], ranked.scores[:size])


@quick_kernel
def best_by_cues(
    terms: Lists, values: Array, never: Lists, sources: Sources, shares: Array, top: int, deciding: Deciding
) -> Lists:
    """The `top` categories of each document by the sum of all their cues, times their share."""
    parents, sums, walk = deciding.hierarchy.parents, deciding.scratch.own, deciding.walk
    documents, (starts, categories), top = len(terms.starts) - 1, sources.cues, min(top, len(sums))
    found, scores = Lists(np.zeros(documents + 1, np.int64), np.empty(documents * top, np.int32)), np.empty(top)
    for d in range(documents):
        cues = kept = 0
        for hit in range(terms.starts[d], terms.starts[d + 1]):
            term, value = terms.items[hit], values[hit]
            cues += starts[term + 1] - starts[term]
            for cue in range(starts[term], starts[term + 1]):
                sums[unsigned(categories[unsigned(cue)])] += value * sources.cue_weights[unsigned(cue)]
        set_forbidden(list_at(never, d), walk, True)
        best, is_dense = (found.items[found.starts[d] : found.starts[d] + top], scores), 2 * cues > len(sums)
        for term in list_at(terms, d)[: 1 if is_dense else len(values)]:
            for i in range(0 if is_dense else starts[term], len(sums) if is_dense else starts[term + 1]):
                category = i if is_dense else int(categories[unsigned(i)])
                score, sums[unsigned(category)] = sums[unsigned(category)] * shares[unsigned(category)], 0.0
                if score >= (scores[unsigned(top - 1)] if kept == top else _LEAST):
                    kept = _keep_if_among_best(category, score, best, kept, parents, walk)
        set_forbidden(list_at(never, d), walk, False)
        found.starts[d + 1] = found.starts[d] + kept
    return Lists(found.starts, found.items[: found.starts[documents]])


@inline
def _keep_if_among_best(
    category: int, score: float, best: tuple[Array, Array], kept: int, parents: Lists, walk: Walk
) -> int:
    """Insert a category among the best and their scores, unless it is forbidden. Gives how many there are then."""
    (categories, scores), place = best, kept
    while place and (score, categories[place - 1]) > (scores[place - 1], category):
        place -= 1
    if place == len(categories) or is_forbidden(category, parents, walk):
        return kept
    for i in range(min(kept, len(categories) - 1), place, -1):
        categories[i], scores[i] = categories[i - 1], scores[i - 1]
    categories[place], scores[place] = category, score
    return min(kept + 1, len(categories))


@inline
def _offer(category: int, score: float, scratch: DecideScratch, count: int) -> int:
    """List a category, unless it is listed already or has no score."""
    if scratch.own[category] or score <= 0:
        return count
    scratch.own[category], scratch.chosen[count] = score, category
    return count + 1
