"""Fits the cues of every category."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...dsl.native.arrays import Array
from ...dsl.native.jit import Held
from ..learners.cues import CueProblem, cue_matrix, learn_cues, new_cue_problem
from .learned import NO_CUES, LearnedCues, cues_of_json
from .passes import Learner, Stages
from .sample import Sample

MOST_CUES = 1000

_GROWTH = 0.7  # a category's cues may grow with this power of its number of documents
_MEDIAN_CUES = 100
_UNSPACED_FACTOR = 3  # in scripts without spaces, a cue is often only part of a word
_PHRASE_SCALE = 0.7  # phrases are many, so more of them look good by chance
_LEAST_WEIGHT = 0.1


def cue_budgets(sample: Sample, first: int, most: int) -> Array:
    """By a category's number of documents, how many cues it may have, from `first` up. The median stays short."""
    factor = _UNSPACED_FACTOR if sample.is_unspaced else 1
    typical = max(1.0, float(np.quantile(sample.sizes, 0.5, method="higher")))
    budgets = min(first, _MEDIAN_CUES / typical**_GROWTH) * np.arange(len(sample) + 1) ** _GROWTH
    return np.minimum(factor * np.maximum(budgets, first), most).astype(np.int64)


def learn_all_cues(sample: Sample, budgets: Array, stages: Stages, stage: str) -> list[LearnedCues]:
    if not budgets.any():
        return [NO_CUES] * len(sample.sizes)
    return stages.learn(stage, sample, Learner(cue_problems, partial(_learn, budgets[sample.sizes]), cues_of_json))


def cue_problems(sample: Sample) -> Callable[[], Held[CueProblem]]:
    vocabulary = sample.terms.vocabulary
    is_phrase = np.diff(vocabulary.spellings.starts) > 1 + vocabulary.is_unspaced
    scales = np.where(is_phrase, _PHRASE_SCALE, 1.0) * (np.arange(len(is_phrase)) < sample.terms.learnable)
    return partial(new_cue_problem, cue_matrix(sample.matrix, sample.members, scales))


def _learn(budgets: Array, problem: Held[CueProblem], sample: Sample, category: int) -> LearnedCues:
    return fit_cues(problem, sample, category, sample.guide(category).banned, int(budgets[category]))


def fit_cues(problem: Held[CueProblem], sample: Sample, category: int, banned: Array, budget: int) -> LearnedCues:
    positives = sample.positives(category)
    if not len(positives) or sample.guide(category).is_manual:
        return NO_CUES
    unknown, named = sample.guide(category).unknown, sample.names[category].terms
    terms, weights, bias = learn_cues(problem, positives, unknown, named, banned, budget)
    kept = np.flatnonzero(np.abs(weights) >= _LEAST_WEIGHT)
    kept = kept[np.argsort(-weights[kept], kind="stable")]
    return LearnedCues(terms[kept], np.round(weights[kept], 2), bias + 1, np.zeros(len(kept), bool))
