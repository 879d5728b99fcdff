"""The cues of the `stacked` method, for every category."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...dsl.arrays import Array
from ...dsl.jit import Held
from ..learners.cues import CueProblem, cue_matrix, learn_cues, new_cue_problem
from ..matrix.postings import frequencies_in
from .learned import LearnedCues, cues_of_json
from .sample import Sample
from .stages import Learner, Stages

MOST_CUES = 1000
NO_CUES = LearnedCues(np.zeros(0, np.int32), np.zeros(0), 0.0)

_FIRST_CUES, _GROWTH, _MEDIAN_CUES = 9, 0.7, 100  # a category of n documents may have 9 n^0.7 cues
_UNSPACED_FACTOR = 3  # in scripts without spaces, a cue is often only part of a word
_PHRASE_SCALE = 0.7  # phrases are many, so more of them look good by chance
_LEAST_WEIGHT = 0.1


def cue_budgets(sample: Sample, most: int) -> Array:
    """By a category's number of documents, how many cues it may have. The median category stays short."""
    hits = frequencies_in(sample.matrix.rows, sample.members, len(sample.terms))
    factor = _UNSPACED_FACTOR if 2 * hits[sample.terms.vocabulary.is_unspaced].sum() > hits.sum() else 1
    typical = max(1.0, float(np.quantile(sample.sizes, 0.5, method="higher")))
    budgets = min(_FIRST_CUES, _MEDIAN_CUES / typical**_GROWTH) * np.arange(len(sample) + 1) ** _GROWTH
    return np.minimum(factor * np.maximum(budgets, _FIRST_CUES), most).astype(np.int64)


def learn_all_cues(sample: Sample, budgets: Array, stages: Stages, stage: str) -> list[LearnedCues]:
    if not budgets.any():
        return [NO_CUES] * len(sample.sizes)
    return stages.learn(stage, sample, Learner(_problems_of, partial(_learn, budgets[sample.sizes]), cues_of_json))


def _problems_of(sample: Sample) -> Callable[[], Held[CueProblem]]:
    vocabulary = sample.terms.vocabulary
    is_phrase = np.diff(vocabulary.spellings.starts) > 1 + vocabulary.is_unspaced
    scales = np.where(is_phrase, _PHRASE_SCALE, 1.0) * (np.arange(len(is_phrase)) < sample.terms.learnable)
    return partial(new_cue_problem, cue_matrix(sample.matrix, sample.members, scales))


def _learn(budgets: Array, problem: Held[CueProblem], sample: Sample, category: int) -> LearnedCues:
    positives, named, banned = sample.positives(category), sample.names[category].terms, sample.guide(category).banned
    if not len(positives):
        return NO_CUES
    terms, weights, bias = learn_cues(problem, positives, named, banned, int(budgets[category]))
    kept = np.flatnonzero(np.abs(weights) >= _LEAST_WEIGHT)
    kept = kept[np.argsort(-weights[kept], kind="stable")]
    return LearnedCues(terms[kept], np.round(weights[kept], 2), bias + 1)
