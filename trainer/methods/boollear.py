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
from .learned import Confidence, Learned, LearnedRule, written_confidence
from .sample import Sample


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


def search_category(problem: Held[Problem], sample: Sample, category: int, search: Search) -> list[tuple[int, ...]]:
    """Rules for the documents that people's rules leave over."""
    positives, guide, (bounds, documents) = sample.positives(category), sample.guide(category), sample.index.postings
    if len(positives) < search.support:
        return []
    covered = np.concatenate([documents[:0], *(documents[bounds[term] : bounds[term + 1]] for term in guide.covering)])
    starts, literals = (array.tolist() for array in learn_rule_set(problem, positives, covered, guide.bars, search))
    return [tuple(literals[start:end]) for start, end in pairwise(starts)]


def counted(problem: Held[Problem], positives: Array, rules: Sequence[tuple[int, ...]]) -> list[LearnedRule]:
    """The rules with their matches, and no confidence yet."""
    counts = count_matches(problem, positives, *lists_of(rules)).tolist() if rules else []
    return [LearnedRule(literals, tp, fp, 0) for literals, (tp, fp) in zip(rules, counts, strict=True)]


def estimated_precision(m: float, documents: int) -> Confidence:
    return lambda rule, size: written_confidence((rule.tp + m * size / max(documents, 1)) / (rule.tp + rule.fp + m))


def learn_rules(sample: Sample, search: Search, workers: Workers, stage: str) -> list[list[LearnedRule]]:
    """Each rule's confidence is its estimated precision on all of the sample."""
    confidence = estimated_precision(search.m, len(sample))

    def learn(problem: Held[Problem], category: int) -> list[LearnedRule]:
        positives = sample.positives(category)
        rules = counted(problem, positives, search_category(problem, sample, category, search))
        return [rule._replace(confidence=confidence(rule, len(positives))) for rule in rules]

    return workers.map(stage, sample.sizes, problem_of(sample), learn)


def train_boollear(sample: Sample, options: Options, workers: Workers) -> Learned:
    search = search_of(options, Search())
    rules = learn_rules(sample, search, workers, "Learning rules")
    if options.decision == "first-match":  # an ancestor's rules would take the documents of its descendants
        is_label = np.bincount(sample.labels.given.items, minlength=len(rules)).tolist()
        rules = [each if wanted else [] for each, wanted in zip(rules, is_label, strict=True)]
    return Learned(rules, estimated_precision(search.m, len(sample)), decision=options.decision or "flat")
