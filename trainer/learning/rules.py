"""Runs BOOLLEAR's search for rules over every category."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...dsl.native.arrays import Array, Lists, lists_of
from ...dsl.native.jit import Held
from ..indexing.index import build_index
from ..indexing.sample import Guide, Sample
from ..learned import Confidence, LearnedRule, rules_of_json, written_confidence
from ..options import Option, Options
from .boollear import Search, count_matches, learn_rule_set
from .passes import Learner, Stages
from .problem import Problem, new_problem

MOST_SEARCHED = 30_000  # positives

# By the field of Search that each sets.
SEARCH_OPTIONS = {
    "m": Option("mpos", float, "The m that smooths estimated precision (8).", least=1),
    "g": Option("gpos", float, "The least g-score of a term (8; stacked 15)."),
    "tries_out": Option("max_tries_out", int, "Give up after so many first terms bring no gain (50).", least=1),
    "tries_in": Option("max_tries_in", int, "Give up after so many qualifiers bring no gain (150).", least=1),
    "support": Option("min_supports", int, "The fewest positives of a rule (3; stacked 1).", least=1),
    "candidates": Option("max_candidates", int, "The most candidate terms for a rule (500).", least=1),
    "most": Option("max_rules", int, "The most learned rules of a category (1000).", least=1),
}


def search_of(options: Options, defaults: Search) -> Search:
    given = {name: each.kind(options[each]) for name, each in SEARCH_OPTIONS.items() if options[each] is not None}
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
    postings = searcher.postings[level]
    return np.concatenate([postings.items[:0], *map(postings.at, guide.covering)])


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
