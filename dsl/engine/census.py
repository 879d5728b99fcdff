"""Counts how some documents fared, without anything of their text, so that drift from the training can be seen."""

import math
from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, with_room
from ..native.jit import quick_kernel
from ..text.scanner import BREAK_NUMBER, Words
from .decide import Tags
from .hierarchy import Walk, trace_lineage
from .match import STEM
from .scores import Scores

DOCUMENTS, UNCODED, WORDS, UNKNOWN_WORDS, SCORE_SUM, FIRST_BAND = range(6)
"""The places of the counts. A document is uncoded if none of its tags is a category that is used as a label."""
BANDS = 10
"""Of each document's best score for such a category. They are equally wide, and each includes its upper end."""


class Census(NamedTuple):
    counts: Array  # float64
    roots: Array  # int32: for each document in turn, the top-level categories that it was tagged in or under


@quick_kernel
def take_census(
    words: Words, stems: Array, scores: Scores, tags: Tags, shares: Array, parents: Lists, walk: Walk
) -> Census:
    """A word is unknown if no rule and no cue has its stem. `shares` is above 0 for the categories that are labels."""
    counts, roots, found = np.zeros(FIRST_BAND + BANDS), np.empty(len(tags.categories) + 1, np.int32), 0
    known = counted = 0
    for number in words.numbers:
        counted += number > BREAK_NUMBER
        known += (number > BREAK_NUMBER) & (stems[number] & STEM != 0)
    counts[DOCUMENTS], counts[WORDS], counts[UNKNOWN_WORDS] = len(tags.starts) - 1, counted, counted - known
    for d in range(len(tags.starts) - 1):
        best, first, is_coded = 0.0, found, False
        for row in range(scores.starts[d], scores.starts[d + 1]):
            best = max(best, scores.scores[row] * shares[scores.categories[row]])
        for tag in range(tags.starts[d], tags.starts[d + 1]):
            category = int(tags.categories[tag])
            is_coded |= shares[category] > 0
            best = max(best, tags.scores[tag] * shares[category])
            start, stop = trace_lineage(category, parents, walk)
            for each in walk.lineages[start:stop]:
                if parents.starts[each] == parents.starts[each + 1]:
                    roots, is_new = with_room(roots, found + 1), True
                    for earlier in range(first, found):
                        is_new &= roots[earlier] != each
                    roots[found], found = each, found + is_new
        counts[UNCODED] += not is_coded
        counts[SCORE_SUM] += best
        counts[FIRST_BAND + min(max(math.ceil(best * BANDS) - 1, 0), BANDS - 1)] += 1
    return Census(counts, roots[:found])
