"""The rules of the `stacked` method: BOOLLEAR's and the categories' names, tidied, with honest confidences."""

from collections.abc import Sequence

import numpy as np

from ...dsl.arrays import Array
from ...dsl.jit import Held
from ..learners.boollear import Search
from ..learners.problem import Problem
from ..matrix.terms import Terms
from ..workers import Workers
from .boollear import counted, problem_of, search_category
from .confidence import fit_confidence, rule_features, with_confidences
from .learned import Confidence, LearnedRule
from .sample import Sample, Split

SEARCH = Search(m=10.0, g=15.0, support=2, patience=20, longest=3)

Rules = list[list[LearnedRule]]

_MEDIAN_RULES = 10
_FEW_DOCUMENTS = 5  # with more, a name that none of them holds is no rule
_LEAST_CONFIDENCE = 0.08
_LEAST_UNSCORED_CONFIDENCE = 0.3  # for a category without documents, whose rules tag by themselves
_SLIGHT = 0.02  # a gain in precision that is not worth a term or a rule


def learn_readable_rules(
    sample: Sample, splits: Sequence[Split], search: Search, workers: Workers
) -> tuple[Rules, list[Rules], Confidence]:
    """The sample's rules, those of each split, and what gave their confidences."""
    typical = max(1.0, float(np.quantile(sample.sizes, 0.5, method="higher")))
    budgets = (_MEDIAN_RULES * np.sqrt(np.maximum(sample.sizes / typical, 1))).astype(int).tolist()
    samples = [*(split.fitted for split in splits), sample]
    stages = [*(f"Learning rules for validation {i + 1}" for i in range(len(splits))), "Learning rules"]
    drafts = [_draft(each, search, budgets, workers, stage) for each, stage in zip(samples, stages, strict=True)]
    validated = list(zip(drafts, splits, strict=False))
    model = fit_confidence(
        np.concatenate([rule_features(rules, split.fitted.sizes) for rules, split in validated]),
        np.concatenate([_held_out_counts(rules, split.held_out) for rules, split in validated]),
    )
    finished = [
        [
            _worth_keeping(rules, size, sample.terms)
            for rules, size in zip(with_confidences(draft, each.sizes, model), each.sizes.tolist(), strict=True)
        ]
        for draft, each in zip(drafts, samples, strict=True)
    ]
    return (
        finished[-1],
        finished[:-1],
        lambda rule, size: with_confidences([[rule]], np.array([size]), model)[0][0].confidence,
    )


def _draft(sample: Sample, search: Search, budgets: list[int], workers: Workers, stage: str) -> Rules:
    def draft(problem: Held[Problem], category: int) -> list[LearnedRule]:
        positives, budget = sample.positives(category), budgets[category]
        names = counted(problem, positives, sample.names[category].rules)
        names = [rule._replace(is_name=True) for rule in names if rule.tp or len(positives) < _FEW_DOCUMENTS]
        names = sorted(names, key=lambda rule: -rule.tp / (rule.tp + rule.fp + 1))[: budget // 2]
        found = search_category(problem, sample, category, search._replace(most=budget - len(names)))
        rules = [
            *names,
            *(_shortened(problem, positives, rule, search.m) for rule in counted(problem, positives, found)),
        ]
        distinct: dict[frozenset[int], LearnedRule] = {}
        for rule in rules:
            distinct.setdefault(frozenset(rule.literals), rule)
        return list(distinct.values())

    return workers.map(stage, sample.sizes, problem_of(sample), draft)


def _shortened(problem: Held[Problem], positives: Array, rule: LearnedRule, m: float) -> LearnedRule:
    """Drop terms that told only among the documents that earlier rules had left, such as `¬reuter`."""

    def precision(each: LearnedRule) -> float:
        return each.tp / (each.tp + each.fp + m)

    while len(rule.literals) > 1:
        without = (tuple(each for each in rule.literals if each != literal) for literal in rule.literals)
        best = max(counted(problem, positives, [each for each in without if max(each) >= 0]), key=precision)
        if precision(best) < precision(rule) - _SLIGHT:
            break
        rule = best
    return rule


def _held_out_counts(rules: Rules, held_out: Sample) -> Array:
    problem = problem_of(held_out)()
    found = (
        rule
        for category, each in enumerate(rules)
        for rule in counted(problem, held_out.positives(category), [rule.literals for rule in each])
    )
    return np.array([(rule.tp, rule.fp) for rule in found], np.int64).reshape(-1, 2)


def _worth_keeping(rules: list[LearnedRule], size: int, terms: Terms) -> list[LearnedRule]:
    """Drop rules that are mostly wrong, and those that add nothing to a more general one."""
    least = _LEAST_CONFIDENCE if size else _LEAST_UNSCORED_CONFIDENCE
    rules = [rule for rule in rules if rule.confidence >= least or not (size or rule.fp)]
    if len(rules) < 2:
        return rules
    stated = [{terms.stems(literal) if literal >= 0 else literal for literal in rule.literals} for rule in rules]
    implied = [each | {run for stems in each if isinstance(stems, tuple) for run in _runs(stems)} for each in stated]
    return [
        rule
        for i, rule in enumerate(rules)
        if not any(
            stated[j] <= implied[i] and not stated[i] <= implied[j] and other.confidence >= rule.confidence - _SLIGHT
            for j, other in enumerate(rules)
        )
    ]


def _runs(stems: tuple[int, ...]) -> list[tuple[int, ...]]:
    return [stems[start:end] for end in range(len(stems) + 1) for start in range(end)]
