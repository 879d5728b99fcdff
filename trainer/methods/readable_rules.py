"""The rules of the `stacked` method: BOOLLEAR's and the categories' names, tidied, with honest confidences."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...dsl.arrays import Array
from ..learners.boollear import Search
from ..matrix.terms import Terms
from .boollear import Searcher, counted, search_category, searchers_of
from .confidence import fit_confidence, rule_features, with_confidences
from .learned import Confidence, LearnedRule, rules_of_json
from .sample import Sample, Split
from .stages import Learner, Stages

SEARCH = Search(m=10.0, g=15.0, support=2, patience=20, longest=3)

Rules = list[list[LearnedRule]]

_MEDIAN_RULES = 10
_FEW_DOCUMENTS = 5  # with more, a name that none of them holds is no rule
_LEAST_CONFIDENCE = 0.08
_LEAST_UNSCORED_CONFIDENCE = 0.3  # for a category without documents, whose rules tag by themselves
_SLIGHT = 0.02  # a gain in precision that is not worth a term or a rule


def draft_rules(sample: Sample, splits: Sequence[Split], search: Search, stages: Stages) -> list[Rules]:
    """Those of each split, and then the sample's."""
    typical = max(1.0, float(np.quantile(sample.sizes, 0.5, method="higher")))
    budgets = (
        np.minimum(_MEDIAN_RULES * np.sqrt(np.maximum(sample.sizes / typical, 1)), search.most).astype(int).tolist()
    )
    samples = [*(split.fitted for split in splits), sample]
    names = [*(f"Learning rules for validation {i + 1}" for i in range(len(splits))), "Learning rules"]
    learner = Learner(searchers_of, partial(_draft, search, budgets), rules_of_json)
    return [stages.learn(name, each, learner) for each, name in zip(samples, names, strict=True)]


def finish_rules(drafts: list[Rules], sample: Sample, splits: Sequence[Split]) -> tuple[Rules, list[Rules], Confidence]:
    """The sample's rules, those of each split, and what gave their confidences."""
    samples = [*(split.fitted for split in splits), sample]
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


def _draft(search: Search, budgets: list[int], searcher: Searcher, sample: Sample, category: int) -> list[LearnedRule]:
    positives, budget = sample.positives(category), budgets[category]
    names = counted(searcher, positives, sample.names[category].rules)
    names = [rule._replace(is_name=True) for rule in names if rule.tp or len(positives) < _FEW_DOCUMENTS]
    names = sorted(names, key=lambda rule: -rule.tp / (rule.tp + rule.fp + 1))[: budget // 2]
    found = search_category(searcher, sample, category, search._replace(most=budget - len(names)))
    rules = [*names, *(_shortened(searcher, positives, rule, search.m) for rule in counted(searcher, positives, found))]
    distinct: dict[frozenset[int], LearnedRule] = {}
    for rule in rules:
        distinct.setdefault(frozenset(rule.literals), rule)
    return list(distinct.values())


def _shortened(searcher: Searcher, positives: Array, rule: LearnedRule, m: float) -> LearnedRule:
    """Drop terms that told only among the documents that earlier rules had left, such as `¬reuter`."""

    def precision(each: LearnedRule) -> float:
        return each.tp / (each.tp + each.fp + m)

    while len(rule.literals) > 1:
        without = (tuple(each for each in rule.literals if each != literal) for literal in rule.literals)
        best = max(counted(searcher, positives, [each for each in without if max(each) >= 0]), key=precision)
        if precision(best) < precision(rule) - _SLIGHT:
            break
        rule = best
    return rule


def _held_out_counts(rules: Rules, held_out: Sample) -> Array:
    searcher = searchers_of(held_out)()
    found = (
        rule
        for category, each in enumerate(rules)
        for rule in counted(searcher, held_out.positives(category), [rule.literals for rule in each])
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
