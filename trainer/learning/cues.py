"""Fits the cues of every category."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...dsl.native.jit import Held
from ..indexing.sample import Sample
from ..learned import NO_CUES, LearnedCues, cues_of_json
from .passes import Learner, Stages
from .svm import CueProblem, cue_matrix, learn_cues, new_cue_problem

MOST_CUES = 1000

_FIRST_CUES, _GROWTH = 32, 0.65  # the cues of a category with one text, and the power of its texts that they grow with
_LEAST_WEIGHT = 0.03  # a lighter cue is not worth its line


def learn_all_cues(sample: Sample, stages: Stages, stage: str) -> list[LearnedCues]:
    return stages.learn(stage, sample, Learner(cue_problems, partial(fit_cues, MOST_CUES), cues_of_json))


def cue_problems(sample: Sample) -> Callable[[], Held[CueProblem]]:
    """Every name speaks against the other categories. A test speaks only of its own.

    A fold gets the penalty and the budgets of the whole, so that a scorer fitted on its cues suits the final ones.
    """
    scales = sample.terms.vocabulary.scales * sample.stands_for**0.5
    rows = np.append(sample.members, np.sort(sample.examples.names.items)).astype(np.int32)
    background = sample.terms.background if len(sample.terms.background) else 0
    return partial(new_cue_problem, cue_matrix(sample.matrix, rows, scales, len(sample.sizes), background))


def fit_cues(most: int, problem: Held[CueProblem], sample: Sample, category: int) -> LearnedCues:
    guide, (examples, negatives, unknown) = sample.guide(category), sample.examples_of(category)
    positives = np.append(sample.positives(category), examples)
    if not len(positives) or guide.is_manual:
        return NO_CUES
    budget = min(most, int(_FIRST_CUES * (len(positives) * sample.stands_for) ** _GROWTH))
    negatives = np.setdiff1d(negatives, positives)
    terms, weights, bias = learn_cues(problem, positives, negatives, unknown, guide.banned, budget)
    kept = np.flatnonzero(np.abs(weights) >= _LEAST_WEIGHT)
    kept = kept[np.argsort(-weights[kept], kind="stable")]
    return LearnedCues(terms[kept], np.round(weights[kept], 2), bias + 1)
