"""Gathers the rules that `stacked` considers for a category: its names, plain terms, and BOOLLEAR's conjunctions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ....dsl.native.arrays import Array, lists_of
from ....dsl.native.jit import Held
from ...learners.boollear import Search
from ...learners.plain import Material, hold_material, pick_terms
from ...learners.tallies import IN_GRANDPARENT, IN_PARENT, NEW_RIGHT, NEW_WRONG, RIGHT, WRONG, tally_rules
from ...stages.learned import LearnedRule, Literals
from ...stages.passes import Learner, Stages
from ...stages.rules import Searcher, counted, covered_by_people, search_category, searchers_of
from ...stages.sample import Sample

SEARCH = Search(m=10.0, g=15.0, support=1, patience=20, longest=3)

_MEDIAN_TERMS, _MOST_TERMS = 16, 100  # that are picked for a category of up to the median size, and for any
_UNSPACED_FACTOR = 2
_SUPPORT_RISES_AT = (20, 35, 50)  # families of documents; at each, a rule needs one more
_PHRASE_SHAPE, _CODE_SHAPE = 0.7, 0.3  # a code is a word with a digit in it
_MOST_NAMES = 8
_FEW_DOCUMENTS = 5  # with more, a name that none of them holds is no rule
_SAME_START = 4  # letters, by which a word looks like one of the name's


class Conjunctions(NamedTuple):
    """What one of BOOLLEAR's rules must show in order to be considered."""

    support: int
    share: float  # of the category's documents
    gain: float  # in precision, by each of its terms
    precision: float  # of each term that it asks for, by itself
    recall: float  # of each such term


BESIDE_CUES, WITHOUT_CUES = Conjunctions(10, 0.05, 0.15, 0.1, 0.2), Conjunctions(2, 0.0, 0.02, 0.0, 0.0)
_IN_PAIRS = Conjunctions(2, 0.05, 0.02, 0.0, 0.0)  # for a category whose words mean something only together
_TELLING = 0.05  # the precision, and half the recall, of a term that means something alone


class Draft(NamedTuple):
    """A category's rules, each with a row in every array."""

    rules: list[Literals]
    kinds: Array  # bool, with the columns below
    in_order: Array  # their tallies in this order
    by_precision: Array  # their new right and new wrong matches, where the most precise rule goes first


IS_NAME, IS_OF_NAME, IS_LIKE_NAME = range(3)  # a whole name; a rule with a word of one; or with a similar word


class _Drafter(NamedTuple):
    searcher: Searcher
    material: Held[Material]


class _Plan(NamedTuple):
    search: Search
    conjunctions: Conjunctions
    budgets: list[int]
    with_standing: bool


def draft_rules(
    samples: Sequence[Sample], search: Search, conjunctions: Conjunctions, stages: Stages
) -> list[list[Draft]]:
    """Draft rules for each sample and category. The last sample also considers the folder's learned rules."""
    whole = samples[-1]
    typical = max(1.0, float(np.quantile(whole.sizes, 0.5, method="higher")))
    budgets = (
        _MEDIAN_TERMS * (_UNSPACED_FACTOR if whole.is_unspaced else 1) * np.sqrt(np.maximum(whole.sizes / typical, 1))
    )
    plan = _Plan(search, conjunctions, np.minimum(budgets, min(_MOST_TERMS, search.most)).astype(int).tolist(), False)
    return [
        stages.learn(
            "Learning rules" if sample is whole else f"Learning rules for validation {i}",
            sample,
            Learner(_drafters_of, partial(_draft, plan._replace(with_standing=sample is whole)), _draft_of_json),
        )
        for i, sample in enumerate(samples, 1)
    ]


def least_support(size: int) -> int:
    """How many families must bear a rule out, in a category with so many of them."""
    return 1 + sum(size >= each for each in _SUPPORT_RISES_AT)


def held_out_counts(drafts: list[Draft], held_out: Sample) -> Array:
    """For each rule: its new right matches in order, and its new right and new wrong ones by precision."""
    drafter, parts = _drafters_of(held_out)(), [np.zeros((0, 3))]
    for category, draft in enumerate(drafts):
        if draft.rules:
            positives = held_out.positives(category)
            tally = partial(_tally, drafter, held_out.guide(category).unknown, positives, np.ones(len(positives)))
            parts.append(np.c_[tally(draft.rules)[:, NEW_RIGHT], _by_precision(draft, tally)])
    return np.concatenate(parts)


def _draft_of_json(draft: list[Any]) -> Draft:
    rules, *arrays = draft
    return Draft(list(map(tuple, rules)), *map(np.array, arrays)) if rules else _NO_DRAFT


_NO_DRAFT = Draft([], np.zeros((0, 3), bool), np.zeros((0, 9)), np.zeros((0, 2)))


def _drafters_of(sample: Sample) -> Callable[[], _Drafter]:
    terms, searchers = sample.terms, searchers_of(sample)
    (starts, forms), is_plain, is_unspaced = terms.vocabulary
    has_digit = np.array([not form.isalpha() and any(map(str.isdigit, form)) for form in terms.forms], bool)
    is_code = np.diff(np.append(0, np.cumsum(has_digit[forms]))[starts]) > 0
    shapes = (
        is_plain * np.where(np.diff(starts) > 1 + is_unspaced, _PHRASE_SHAPE, 1) * np.where(is_code, _CODE_SHAPE, 1)
    )
    shapes[terms.learnable : terms.learnable + len(terms.bases)] = shapes[terms.bases]
    material = Material(sample.matrix.values, sample.families, shapes, terms.parts, terms.bases, sample.labels.true)
    return lambda: _Drafter(searchers(), hold_material(material))


def _draft(plan: _Plan, drafter: _Drafter, sample: Sample, category: int) -> Draft:
    guide, names, positives = sample.guide(category), sample.names[category], sample.positives(category)
    if guide.is_manual:
        return _NO_DRAFT
    positives = positives[np.argsort(sample.families[positives], kind="stable")]
    families = sample.families[positives]
    parts = 1 / (np.searchsorted(families, families, "right") - np.searchsorted(families, families))
    rules, support = names.rules[:_MOST_NAMES], max(plan.search.support, least_support(round(parts.sum())))
    if len(positives):
        needs = parts * ~np.isin(positives, covered_by_people(drafter.searcher, 0, guide)) if guide.covering else parts
        limits, problem = np.array([plan.budgets[category], support]), drafter.searcher.problems[0]
        terms = pick_terms(problem, drafter.material, positives, needs, names.terms, guide.barred_terms, limits)
        rules = [*rules, *((term,) for term in terms.tolist()), *(each for each in names.fragments if len(each) > 1)]
    if len(positives) >= _IN_PAIRS.support and not _has_telling_rule(drafter.searcher, positives, rules):
        plan = plan._replace(conjunctions=_IN_PAIRS)
    if len(positives) >= plan.conjunctions.support:
        rules += _conjunctions(plan, drafter.searcher, sample, category)
    distinct = {frozenset(rule): rule for rule in rules if not guide.forbids(rule)}
    standing = {frozenset(rule): rule for rule in guide.standing if rule and not guide.forbids(rule)}
    if plan.with_standing and standing.keys() - distinct:
        distinct = standing | distinct  # they go first, so that a fresh rule is judged by what it adds to them
    if not (rules := list(distinct.values())):
        return _NO_DRAFT
    tally, path = partial(_tally, drafter, guide.unknown, positives, parts), sample.taxonomy.path(category)
    draft = Draft(rules, _kinds(rules, sample, category), tally(rules, path[-2:][0], path[-3:][0]), np.zeros(0))
    return draft._replace(by_precision=_by_precision(draft, tally))


def _has_telling_rule(searcher: Searcher, positives: Array, rules: list[Literals]) -> bool:
    return any(
        rule.tp >= max(_TELLING * (rule.tp + rule.fp), 2 * _TELLING * len(positives), 2)
        for rule in counted(searcher, positives, rules)
    )


def _conjunctions(plan: _Plan, searcher: Searcher, sample: Sample, category: int) -> list[Literals]:
    positives, asked = sample.positives(category), plan.conjunctions
    support = max(asked.support, plan.search.support, round(asked.share * len(positives)))
    search = plan.search._replace(support=max(2, plan.search.support), most=plan.budgets[category])
    found = counted(searcher, positives, search_category(searcher, sample, category, search))
    rules = [_shortened(searcher, positives, rule, search.m, asked.gain) for rule in found if rule.tp >= support]
    terms = counted(searcher, positives, [(max(literal, ~literal),) for rule in rules for literal in rule.literals])
    # An absent term must not be one that nearly every document has, such as a news agency's name.
    fit = {
        each.literals[0]
        for each in terms
        if each.tp >= max(asked.precision * (each.tp + each.fp), asked.recall * len(positives))
    }
    fit |= {~each.literals[0] for each in terms if (each.tp + each.fp) * asked.recall <= 0.05 * len(sample)}
    return [rule.literals for rule in rules if fit.issuperset(rule.literals)]


def _shortened(searcher: Searcher, positives: Array, rule: LearnedRule, m: float, gain: float) -> LearnedRule:
    """Drop the terms that add less than `gain` to the rule's precision."""

    def precision(each: LearnedRule) -> float:
        return each.tp / (each.tp + each.fp + m)

    while len(rule.literals) > 1:
        without = (tuple(each for each in rule.literals if each != literal) for literal in rule.literals)
        best = max(counted(searcher, positives, [each for each in without if max(each) >= 0]), key=precision)
        if precision(best) < precision(rule) - gain:
            break
        rule = best
    return rule


def _kinds(rules: list[Literals], sample: Sample, category: int) -> Array:
    names, terms = sample.names[category], sample.terms
    whole, held = set(map(frozenset, names.rules)), set(names.terms.tolist())
    starts = {word[:_SAME_START] for term in held for word in terms[term].words if len(word) >= _SAME_START}
    firsts = (terms.base(max(rule)) for rule in rules)
    return np.array(
        [
            (frozenset(rule) in whole, term in held, any(word[:_SAME_START] in starts for word in terms[term].words))
            for rule, term in zip(rules, firsts, strict=True)
        ]
    )


def _tally(
    drafter: _Drafter,
    unknown: Array,
    positives: Array,
    parts: Array,
    rules: list[Literals],
    parent: int = -1,
    grandparent: int = -1,
) -> Array:
    """A match of an `unknown` document is neither right nor wrong."""
    problem, listed = drafter.searcher.problems[0], lists_of(rules)
    tallies = tally_rules(problem, drafter.material, positives, parts, *listed, parent, grandparent)
    if len(unknown):
        excused, wrongs = np.append(positives, unknown), [WRONG, NEW_WRONG, IN_PARENT, IN_GRANDPARENT]
        lenient = tally_rules(problem, drafter.material, excused, np.ones(len(excused)), *listed, parent, grandparent)
        tallies[:, wrongs] = lenient[:, wrongs]
    return tallies


def _by_precision(draft: Draft, tally: Callable[[list[Literals]], Array]) -> Array:
    right, wrong = draft.in_order[:, RIGHT], draft.in_order[:, WRONG]
    order = np.argsort(-(right + 0.3 * draft.kinds[:, IS_NAME]) / (right + wrong + 3), kind="stable")
    counts = np.empty((len(order), 2))
    counts[order] = tally([draft.rules[i] for i in order.tolist()])[:, NEW_RIGHT : NEW_WRONG + 1]
    return counts
