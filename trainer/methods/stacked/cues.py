"""Fits each category's cues beside its rules, so that no cue stands in for a rule's term."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ....dsl.native.arrays import Array, Lists, lists_of, take_lists, transposed
from ....dsl.native.jit import Held
from ...learners.cues import CueProblem
from ...stages.cues import cue_problems, fit_cues
from ...stages.learned import NO_CUES, LearnedCues, cues_of_json
from ...stages.passes import Learner, Stages
from ...stages.sample import Sample
from .sifting import Rules

_MUCH_THE_SAME = 0.9  # the cosine of two fits, from which the cues that the folder has stay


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
    return stages.learn(stage, sample, Learner(cue_problems, learn, cues_of_json))


def _learn_beside(
    claims: _Claims, budgets: Array, with_standing: bool, problem: Held[CueProblem], sample: Sample, category: int
) -> LearnedCues:
    guide, budget = sample.guide(category), int(budgets[category])
    own, below = (items[starts[category] : starts[category + 1]] for starts, items in claims[:2])
    claimed, claimed_too = set(own.tolist()), set(below.tolist())
    holders = take_lists(claims.holders, np.concatenate([own, below, guide.struck])).items
    banned = (set(holders.tolist()) - claimed - claimed_too) | (set(guide.banned.tolist()) - claimed)
    fresh = fit_cues(problem, sample, category, np.fromiter(banned, np.int32, len(banned)), budget + len(own))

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
