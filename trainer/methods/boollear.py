"""The `boollear` method: the paper's rules for every category."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...dsl.arrays import Array, Lists, lists_of
from ...dsl.jit import Held
from ..learners.boollear import Search, count_matches, learn_rule_set
from ..learners.problem import Problem, new_problem
from ..matrix.index import build_index
from ..options import Options
from .learned import Confidence, Learned, LearnedRule, rules_of_json, written_confidence
from .sample import Guide, Sample
from .stages import Learner, Stages

MOST_SEARCHED = 30_000  # positives


def search_of(options: Options, defaults: Search) -> Search:
    stated = {
        "m": options.mpos,
        "g": options.gpos,
        "tries_out": options.max_tries_out,
        "tries_in": options.max_tries_in,
        "support": options.min_supports,
        "candidates": options.max_candidates,
        "most": options.max_rules,
    }
    given = {name: type(getattr(defaults, name))(value) for name, value in stated.items() if value is not None}
    return defaults._replace(**given)


class Searcher(NamedTuple):
    """What one thread needs in order to search for rules: for all documents, for a quarter, a sixteenth, and so on."""

    problems: list[Held[Problem]]
    postings: list[Lists]


def searchers_of(sample: Sample) -> Callable[[], Searcher]:
    levels = range(_level_for(int(sample.sizes.max(initial=0))) + 1)
    indexes = [build_index(sample.matrix.rows, _thinned(sample.members, level), len(sample.terms)) for level in levels]
    is_plain = sample.terms.vocabulary.is_plain
    return lambda: Searcher([new_problem(index, is_plain) for index in indexes], [index.postings for index in indexes])


def _level_for(positives: int) -> int:
    """The search slows faster than a category grows, so a vast one is searched in a part of the corpus."""
    return 0 if positives <= MOST_SEARCHED else 1 + _level_for(positives // 4)


def _thinned(documents: Array, level: int) -> Array:
    return documents[documents.astype(np.uint32) * np.uint32(0x9E3779B1) < 2**32 >> 2 * level] if level else documents


def search_category(searcher: Searcher, sample: Sample, category: int, search: Search) -> list[tuple[int, ...]]:
    """Rules for the documents that people's rules leave over."""
    level, guide = _level_for(int(sample.sizes[category])), sample.guide(category)
    positives, problem = _thinned(sample.positives(category), level), searcher.problems[level]
    if len(positives) < search.support or guide.is_manual:
        return []
    covered = covered_by_people(searcher, level, guide)
    starts, literals = (array.tolist() for array in learn_rule_set(problem, positives, covered, guide.bars, search))
    return [tuple(literals[start:end]) for start, end in pairwise(starts)]


def covered_by_people(searcher: Searcher, level: int, guide: Guide) -> Array:
    bounds, documents = searcher.postings[level]
    return np.concatenate([documents[:0], *(documents[bounds[term] : bounds[term + 1]] for term in guide.covering)])


def counted(searcher: Searcher, positives: Array, rules: Sequence[tuple[int, ...]]) -> list[LearnedRule]:
    """The rules with their matches, and no confidence yet."""
    counts = count_matches(searcher.problems[0], positives, *lists_of(rules)).tolist() if rules else []
    return [LearnedRule(literals, tp, fp, 0) for literals, (tp, fp) in zip(rules, counts, strict=True)]


def estimated_precision(m: float, documents: int) -> Confidence:
    return lambda rule, size: written_confidence((rule.tp + m * size / max(documents, 1)) / (rule.tp + rule.fp + m))


def learn_rules(sample: Sample, search: Search, stages: Stages, stage: str) -> list[list[LearnedRule]]:
    return stages.learn(stage, sample, Learner(searchers_of, partial(learn_category, search), rules_of_json))


def learn_category(search: Search, searcher: Searcher, sample: Sample, category: int) -> list[LearnedRule]:
    """Each rule's confidence is its estimated precision on all of the sample."""
    positives, confidence = sample.positives(category), estimated_precision(search.m, len(sample))
    rules = counted(searcher, positives, search_category(searcher, sample, category, search))
    return [rule._replace(confidence=confidence(rule, len(positives))) for rule in rules]


def train_boollear(sample: Sample, options: Options, stages: Stages) -> Learned:
    search = search_of(options, Search())
    rules = learn_rules(sample, search, stages, "Learning rules")
    if options.decision == "first-match":  # an ancestor's rules would take the documents of its descendants
        rules = [each if wanted else [] for each, wanted in zip(rules, sample.own_sizes.tolist(), strict=True)]
    return Learned(rules, estimated_precision(search.m, len(sample)), decision=options.decision or "flat")
