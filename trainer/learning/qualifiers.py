"""Narrows a rule where that removes many of its wrong matches and hardly any right ones."""

import numpy as np

from ...dsl.native.arrays import Array, list_of
from ..indexing.rows import values_in
from ..indexing.sample import Sample
from ..learned import LearnedCues, Literals
from .rules import Searcher, counted

CLEARLY = 0.2
"""The gain in precision for which a reader should bear a narrower rule."""
MOST_OF_THEM = 0.75
"""The share of a term's right matches with which a narrower term can take its place."""
MOST_VIEWED = 500
"""Of more documents than this, an even spread shows as much, in less time."""
_CHANCE = 0.01  # that a term is only in wrong matches by luck
_MOST_EXCEPTIONS = 2  # a longer rule is hard to read


def exact_spelling(rule: Literals, counts: Array, searcher: Searcher, sample: Sample, category: int) -> Literals:
    """`(=lead)` for `(lead)`, where the stem joins unrelated words; or nothing."""
    (right, wrong), spellings = counts.tolist(), sample.terms.exact_spellings.get(rule[0], ())
    tried = counted(searcher, sample.positives(category), [(term,) for term in spellings if len(rule) == 1 and wrong])
    least = right / (right + wrong + 1) + CLEARLY
    return next((r.literals for r in tried if r.tp >= max(MOST_OF_THEM * right, least * (r.tp + r.fp + 1))), ())


def with_exceptions(
    rule: Literals, counts: Array, cues: LearnedCues, searcher: Searcher, sample: Sample, category: int
) -> Literals:
    """The rule with a ¬ for each cue against the category that marks only wrong matches; or nothing."""
    (right, wrong), term = counts.tolist(), rule[0]
    if len(rule) > 1 or right < CLEARLY * wrong or (wrong / (right + wrong + 1)) ** wrong > _CHANCE:
        return ()
    matches = np.setdiff1d(searcher.postings[0].at(term), sample.guide(category).unknown)
    terms = np.sort(cues.terms[(cues.weights < 0) & sample.terms.vocabulary.is_rule[cues.terms]])
    positives = np.append(sample.positives(category), list_of(sample.examples.positives, category))
    terms = terms[~values_in(sample.matrix, positives[:: len(positives) // MOST_VIEWED + 1], terms).any(axis=0)]
    wrongs = np.setdiff1d(matches, positives)
    holds, exceptions = values_in(sample.matrix, wrongs[:: len(wrongs) // MOST_VIEWED + 1], terms) > 0, []
    while len(exceptions) < _MOST_EXCEPTIONS and holds.any():
        best = int(holds.sum(axis=0).argmax())
        removed = wrong * holds[:, best].mean()
        gain = right / (right + wrong - removed) - right / (right + wrong)
        if gain < CLEARLY or (wrong / (right + wrong)) ** removed > _CHANCE:
            break
        exceptions.append(~int(terms[best]))
        holds, wrong = holds[~holds[:, best]], wrong - removed
    return (*rule, *exceptions) if exceptions else ()
