"""The cues of every category: by themselves, or beside its rules."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ...dsl.arrays import Array, Lists, lists_of, take_lists, transposed
from ...dsl.jit import Held
from ..learners.cues import CueProblem, cue_matrix, learn_cues, new_cue_problem
from .learned import NO_CUES, LearnedCues, cues_of_json
from .sample import Sample
from .sifting import Rules
from .stages import Learner, Stages

MOST_CUES = 1000

_GROWTH = 0.7  # a category's cues may grow with this power of its number of documents
_MEDIAN_CUES = 100
_UNSPACED_FACTOR = 3  # in scripts without spaces, a cue is often only part of a word
_PHRASE_SCALE = 0.7  # phrases are many, so more of them look good by chance
_LEAST_WEIGHT = 0.1
_MUCH_THE_SAME = 0.9  # the cosine of two fits, from which the cues that the folder has stay


def cue_budgets(sample: Sample, first: int, most: int) -> Array:
    """By a category's number of documents, how many cues it may have, from `first` up. The median stays short."""
    factor = _UNSPACED_FACTOR if sample.is_unspaced else 1
    typical = max(1.0, float(np.quantile(sample.sizes, 0.5, method="higher")))
    budgets = min(first, _MEDIAN_CUES / typical**_GROWTH) * np.arange(len(sample) + 1) ** _GROWTH
    return np.minimum(factor * np.maximum(budgets, first), most).astype(np.int64)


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
    return _fit(problem, sample, category, sample.guide(category).banned, int(budgets[category]))


def _fit(problem: Held[CueProblem], sample: Sample, category: int, banned: Array, budget: int) -> LearnedCues:
    positives = sample.positives(category)
    if not len(positives) or sample.guide(category).is_manual:
        return NO_CUES
    unknown, named = sample.guide(category).unknown, sample.names[category].terms
    terms, weights, bias = learn_cues(problem, positives, unknown, named, banned, budget)
    kept = np.flatnonzero(np.abs(weights) >= _LEAST_WEIGHT)
    kept = kept[np.argsort(-weights[kept], kind="stable")]
    return LearnedCues(terms[kept], np.round(weights[kept], 2), bias + 1, np.zeros(len(kept), bool))


class _Claims(NamedTuple):
    """The terms whose weight belongs to rules."""

    own: Lists  # by category: those of its rules
    below: Lists  # by category: those of its descendants' rules
    holders: Lists  # by term: the phrases that hold it


def learn_cues_beside(
    rules: Rules, sample: Sample, budgets: Array, stages: Stages, stage: str, with_standing: bool
) -> list[LearnedCues]:
    """A term's weight goes with its rule.

    So no cue is, or holds, a term of the category's rules, or of one that people rejected. One that is a term of a
    descendant's rule is tied to that rule.
    """
    if not budgets.any():
        return [NO_CUES] * len(sample.sizes)
    own = [set(sample.guide(category).rule_terms.tolist()) for category in range(len(sample.sizes))]
    for literals, category in zip(rules.literals, rules.categories.tolist(), strict=True):
        own[category].update(sample.terms.base(term) for term in literals if term >= 0)
    below: list[set[int]] = [set() for _ in own]
    for category in reversed(sample.taxonomy.top_down):
        for parent in sample.taxonomy.parents[category]:
            below[parent].update(own[category], below[category])
    own_terms, terms_below = (lists_of(list(map(sorted, each))) for each in (own, below))
    claims = _Claims(own_terms, terms_below, transposed(sample.terms.parts, sample.terms.learnable))
    learn = partial(_learn_beside, claims, budgets[sample.sizes], with_standing)
    return stages.learn(stage, sample, Learner(_problems_of, learn, cues_of_json))


def _learn_beside(
    claims: _Claims, budgets: Array, with_standing: bool, problem: Held[CueProblem], sample: Sample, category: int
) -> LearnedCues:
    guide, budget = sample.guide(category), int(budgets[category])
    own, below = (items[starts[category] : starts[category + 1]] for starts, items in claims[:2])
    claimed, claimed_too = set(own.tolist()), set(below.tolist())
    holders = take_lists(claims.holders, np.concatenate([own, below, guide.struck])).items
    banned = (set(holders.tolist()) - claimed - claimed_too) | (set(guide.banned.tolist()) - claimed)
    fresh = _fit(problem, sample, category, np.fromiter(banned, np.int32, len(banned)), budget + len(own))

    def allowed(cues: LearnedCues) -> dict[int, float]:
        pairs = zip(cues.terms.tolist(), cues.weights.tolist(), strict=True)
        return {t: w for t, w in pairs if t not in claimed and t not in banned and (w > 0 or t not in claimed_too)}

    cues = allowed(fresh)
    if len(cues) > budget:
        heaviest = set(sorted(cues, key=lambda term: -abs(cues[term]))[:budget])
        cues = {term: weight for term, weight in cues.items() if term in heaviest}
    if with_standing and _cosine(old := allowed(guide.standing_cues), cues) >= _MUCH_THE_SAME:
        cues = old
    of_rules = [pair for pair in zip(fresh.terms.tolist(), fresh.weights.tolist(), strict=True) if pair[0] in claimed]
    is_tied = np.array([term in claimed_too for term in cues], bool)
    return LearnedCues(np.array(list(cues), np.int32), np.array(list(cues.values())), fresh.offset, is_tied, of_rules)


def _cosine(first: dict[int, float], second: dict[int, float]) -> float:
    lengths = math.hypot(*first.values()) * math.hypot(*second.values())
    return sum(weight * second.get(term, 0) for term, weight in first.items()) / lengths if lengths else 0.0
