"""Each document's likeliest labels, whether or not they are tagged."""

import numpy as np

from ..native.arrays import Array, Lists, list_at
from ..native.jit import inline, quick_kernel
from .decide import DecideScratch, sort_categories
from .evidence import Overrides
from .hierarchy import Walk, is_forbidden, set_forbidden
from .stack import Scores


def label_shares(shares: Array, parents: Lists) -> Array:
    """By category, the chance that a document in it is labelled with it: a scorer's share, or 1 for a leaf."""
    return np.where(np.bincount(parents.items, minlength=len(shares)) > 0, shares, 1.0)


@quick_kernel
def rank(
    scores: Scores,
    others: Scores,
    overrides: Overrides,
    shares: Array,
    parents: Lists,
    top: int,
    scratch: DecideScratch,
    walk: Walk,
) -> Scores:
    """The `top` categories of each document, the best first. `others` counts for those that `scores` lacks.

    A category's score is multiplied by its share: the chance that a document in it is labelled with it.
    """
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
        sort_categories(chosen, count, own, True)
        set_forbidden(never, walk, True)
        end = ranked.starts[d]
        for category in chosen[:count]:
            if end < ranked.starts[d] + top and not is_forbidden(category, parents, walk):
                ranked.categories[end], ranked.scores[end] = category, own[category]
                end += 1
            own[category] = 0.0
        set_forbidden(never, walk, False)
        ranked.starts[d + 1] = end
    size = ranked.starts[documents]
    return Scores(ranked.starts, ranked.categories[:size], ranked.scores[:size])


@inline
def _offer(category: int, score: float, scratch: DecideScratch, count: int) -> int:
    """List a category, unless it is listed already or has no score."""
    if scratch.own[category] or score <= 0:
        return count
    scratch.own[category], scratch.chosen[count] = score, category
    return count + 1
