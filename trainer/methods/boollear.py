"""The `boollear` method: the paper's rules for every category."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from ...dsl.arrays import Array, lists_of
from ...dsl.jit import Held
from ..learners.boollear import Search, count_matches, learn_rule_set
from ..learners.problem import Problem, new_problem
from ..options import Options
from ..workers import Workers
from .learned import Learned, LearnedRule, written_confidence
from .sample import Sample

_NO_DOCUMENTS = np.zeros(0, np.int32)


def search_of(options: Options, defaults: Search) -> Search:
    stated = {
        "m": options.mpos,
        "g": options.gpos,
        "tries_out": options.max_tries_out,
        "tries_in": options.max_tries_in,
        "support": options.min_supports,
        "candidates": options.max_candidates,
    }
    given = {name: type(getattr(defaults, name))(value) for name, value in stated.items() if value is not None}
    return defaults._replace(**given)


def problem_of(sample: Sample) -> Callable[[], Held[Problem]]:
    """What makes a thread's Problem."""
    index = sample.index
    return lambda: new_problem(index, sample.terms.vocabulary.is_plain)


def search_category(problem: Held[Problem], positives: Array, search: Search) -> list[tuple[int, ...]]:
    if len(positives) < search.support:
        return []
    starts, literals = (array.tolist() for array in learn_rule_set(problem, positives, _NO_DOCUMENTS, search))
    return [tuple(literals[start:end]) for start, end in pairwise(starts)]


def counted(problem: Held[Problem], positives: Array, rules: Sequence[tuple[int, ...]]) -> list[LearnedRule]:
    """The rules with their matches, and no confidence yet."""
    counts = count_matches(problem, positives, *lists_of(rules)).tolist() if rules else []
    return [LearnedRule(literals, tp, fp, 0) for literals, (tp, fp) in zip(rules, counts, strict=True)]


def learn_rules(sample: Sample, search: Search, workers: Workers, stage: str) -> list[list[LearnedRule]]:
    """Each rule's confidence is its estimated precision on all of the sample."""

    def learn(problem: Held[Problem], category: int) -> list[LearnedRule]:
        positives = sample.positives(category)
        smoothing = search.m * len(positives) / max(len(sample), 1)
        return [
            rule._replace(confidence=written_confidence((rule.tp + smoothing) / (rule.tp + rule.fp + search.m)))
            for rule in counted(problem, positives, search_category(problem, positives, search))
        ]

    return workers.map(stage, sample.sizes, problem_of(sample), learn)


def train_boollear(sample: Sample, options: Options, workers: Workers) -> Learned:
    rules = learn_rules(sample, search_of(options, Search()), workers, "Learning rules")
    return Learned(rules, decision=options.decision or "flat")
