"""The `boollear` method: the paper's rules for every category."""

from itertools import pairwise

import numpy as np

from ...dsl.jit import Held, hold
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


def learn_rules(sample: Sample, search: Search, workers: Workers, stage: str) -> list[list[LearnedRule]]:
    """Each rule's confidence is its estimated precision on all of the sample."""
    index, is_plain = sample.index, sample.terms.vocabulary.is_plain

    def learn(problem: Held[Problem], category: int) -> list[LearnedRule]:
        positives = sample.positives(category)
        if len(positives) < search.support:
            return []
        starts, literals = learn_rule_set(problem, positives, _NO_DOCUMENTS, search)
        counts, smoothing = count_matches(problem, positives, starts, literals), search.m * len(positives) / len(sample)
        return [
            LearnedRule(
                tuple(literals[start:end].tolist()), tp, fp, written_confidence((tp + smoothing) / (tp + fp + search.m))
            )
            for (start, end), (tp, fp) in zip(pairwise(starts.tolist()), counts.tolist(), strict=True)
        ]

    return workers.map(stage, sample.sizes, lambda: hold(new_problem(index, is_plain)), learn)


def train_boollear(sample: Sample, options: Options, workers: Workers) -> Learned:
    rules = learn_rules(sample, search_of(options, Search()), workers, "Learning rules")
    return Learned(rules, decision=options.decision or "flat")
